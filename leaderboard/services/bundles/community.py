"""A bundle's dates, its teams' questions, and its phases' lists of teams."""

from collections.abc import Mapping
from itertools import product

from leaderboard.models import Challenge, Phase, Team, time_zones
from leaderboard.services.bundles import schema
from leaderboard.services.bundles.phases import TEAM_LISTS
from leaderboard.services.bundles.sections import find, get_fields


def save_community(
    challenge: Challenge, bundle: schema.Bundle, known: Mapping[str, Team], phases: Mapping[str, Phase]
) -> None:
    for milestone in bundle.milestones:
        zone = milestone.time_zone or time_zones.name_offset(milestone.at)
        challenge.milestones.create(**get_fields(milestone) | {"time_zone": zone})
    for question in bundle.team_questions:
        team = find(known, question.team, "team") if question.team else None
        challenge.team_questions.create(**get_fields(question) | {"team": team})
    for phase, name in product(bundle.phases, TEAM_LISTS):
        getattr(phases[phase.slug], name).set([find(known, team, "team") for team in getattr(phase, name)])
