"""A bundle's teams, and their extensions."""

from collections import Counter
from collections.abc import Mapping

from leaderboard.models import Challenge, Phase, Team, Track
from leaderboard.services.bundles import schema
from leaderboard.services.bundles.sections import find, get_fields
from leaderboard.services.community import papers
from leaderboard.services.errors import UserError
from leaderboard.services.teams.membership import add_all, fold_name


def save_teams(challenge: Challenge, bundle: schema.Bundle) -> dict[str, Team]:
    """By name as written, with those that only an entry names."""
    numbers = Counter(team.number for team in bundle.teams if team.number)
    if numbers and numbers.most_common(1)[0][1] > 1:
        raise UserError(f"challenge.toml: two teams have the number {numbers.most_common(1)[0][0]}.")
    wanted = [get_fields(team) | _links(team) for team in bundle.teams]
    listed = {fold_name(team.name) for team in bundle.teams}
    # Backwards, so that the first spelling of a name is kept.
    entering = {fold_name(entry.team): entry.team for entry in reversed(bundle.entries)}
    wanted += [{"name": name} for key, name in entering.items() if key not in listed]
    made = {fold_name(team.name): team for team in add_all(challenge, wanted)}
    names = [*(team.name for team in bundle.teams), *(entry.team for entry in bundle.entries)]
    return {name: made[fold_name(name)] for name in names}


def _links(team: schema.Team) -> dict[str, str]:
    try:
        return {name: papers.clean_link(getattr(team, name)) for name in ("paper_url", "code_url")}
    except UserError as error:
        raise UserError(f"challenge.toml: a link of the team “{team.name}” is wrong. {error}") from error


def save_grants(
    bundle: schema.Bundle, known: Mapping[str, Team], tracks: Mapping[str, Track], phases: Mapping[str, Phase]
) -> None:
    for grant in bundle.grants:
        find(known, grant.team, "team").grants.create(
            phase=find(phases, grant.phase, "phase"),
            track=find(tracks, grant.track, "track") if grant.track else None,
            **get_fields(grant, "team", "phase", "track"),
        )
