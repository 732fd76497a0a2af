"""The team that a token acts for."""

from django.http import HttpRequest
from ninja import Field, Router, Schema

from leaderboard.api.auth import find_viewer, team_of, team_only
from leaderboard.models import Team
from leaderboard.services.teams import membership

router = Router(tags=["Teams"], auth=team_only)
TEAM = "/challenges/{challenge}/team"


class TeamChanges(Schema):
    revealed: bool = Field(description="Whether anonymous boards show the team's name.")


class TeamOut(TeamChanges):
    name: str
    number: int = Field(description="As anonymous boards show it.")
    status: str


@router.get(TEAM, response=TeamOut, summary="Your team")
def team(request: HttpRequest, challenge: str) -> Team:
    return team_of(find_viewer(request, challenge))


@router.patch(TEAM, response=TeamOut, summary="Reveal your team's name, or hide it again")
def change_team(request: HttpRequest, challenge: str, changes: TeamChanges) -> Team:
    own = team_of(find_viewer(request, challenge))
    membership.reveal(own, changes.revealed)
    own.refresh_from_db()
    return own
