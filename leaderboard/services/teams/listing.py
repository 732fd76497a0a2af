"""A challenge's teams, and how far each has come."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from django.db.models import Count, Exists, Max, OuterRef, Prefetch, Q, QuerySet
from django.db.models.functions import Lower

from leaderboard.models import Board, Challenge, Entry, Member, Team, User
from leaderboard.services import audit, boards
from leaderboard.services.access.visibility import Viewer
from scoring.csv_writing import write_csv
from scoring.files import File

SCORED_AND_KEPT = Q(status=Entry.Status.SCORED, withdrawn=None)
PROGRESS = {
    "none": "No scored entry",
    "some": "Has a scored entry",
    "unchosen": "Has chosen no final entry",
    "undescribed": "Has an entry without a description",
    "no-paper": "Has a scored entry, but no system paper",
}


@dataclass(frozen=True)
class Filter:
    search: str = ""
    status: str = ""
    progress: str = ""
    board: Board | None = None
    """Where the progress is measured, if not everywhere."""


def find_teams(challenge: Challenge, wanted: Filter = Filter()) -> QuerySet[Team]:
    teams = challenge.teams.without_baselines().order_by(Lower("name"), "pk")
    if wanted.search:
        members = Member.objects.filter(team=OuterRef("pk"), user__email__icontains=wanted.search)
        teams = teams.filter(Q(name__icontains=wanted.search) | Exists(members))
    if wanted.status:
        teams = teams.filter(status=wanted.status)
    scored = Entry.objects.filter(SCORED_AND_KEPT, team=OuterRef("pk"))
    if wanted.board:
        scored = scored.filter(board=wanted.board)
    conditions = {
        "none": ~Exists(scored),
        "some": Exists(scored),
        "unchosen": Exists(scored) & ~Exists(scored.filter(chosen=True)),
        "undescribed": Exists(scored.filter(description="")),
        "no-paper": Exists(scored.filter(baseline=False)) & Q(paper_url=""),
    }
    progress = wanted.progress or ("some" if wanted.board else "")
    return teams.filter(conditions[progress]) if progress else teams


def with_members(teams: QuerySet[Team]) -> QuerySet[Team]:
    return teams.prefetch_related(Prefetch("members", Member.objects.select_related("user")))


def list_addresses(teams: QuerySet[Team]) -> list[str]:
    members = Member.objects.filter(team__in=teams, user__is_active=True)
    return list(members.values_list("user__email", flat=True))


@dataclass
class Progress:
    team: Team
    has_data_access: bool
    scored: dict[int, int] = field(default_factory=lambda: defaultdict(int))
    """By board, without withdrawn entries."""
    refused: int = 0
    chosen: int = 0
    latest: datetime | None = None

    @property
    def answers(self) -> list[tuple[str, str]]:
        return sorted(self.team.answers.items())

    @property
    def total(self) -> int:
        return sum(self.scored.values())


def progress(challenge: Challenge, teams: Sequence[Team]) -> list[Progress]:
    found = {team.pk: Progress(team, Viewer(challenge, team).has_data_access) for team in teams}
    counted = (
        Entry.objects.filter(team__in=list(found))
        .values("team", "board")
        .annotate(
            scored=Count("pk", filter=SCORED_AND_KEPT),
            refused=Count("pk", filter=Q(status=Entry.Status.INVALID)),
            final=Count("pk", filter=SCORED_AND_KEPT & Q(chosen=True)),
            latest=Max("received"),
        )
    )
    for row in counted:
        own = found[row["team"]]
        own.scored[row["board"]] = row["scored"]
        own.refused += row["refused"]
        own.chosen += row["final"]
        own.latest = max(own.latest or row["latest"], row["latest"])
    return list(found.values())


def export_csv(challenge: Challenge, wanted: Filter = Filter()) -> File:
    rows = progress(challenge, list(with_members(find_teams(challenge, wanted))))
    every_board = boards.fetch(boards.for_challenge(challenge))
    # A question that was since reworded keeps its answers.
    questions = list(dict.fromkeys([*challenge.questions, *(q for row in rows for q in row.team.answers)]))
    columns = ["team", "number", "status", "reason", "members", "registered", "has_data_access"]
    columns += ["scored", "refused", "chosen", "latest_entry"]
    columns += [*(f"scored:{board.track.slug}/{board.phase.slug}" for board in every_board), *questions]
    columns += ["paper_url", "code_url"]

    def cells(row: Progress) -> list[object]:
        team = row.team
        return [
            *(team.name, team.number, team.status, team.reason, " ".join(map(str, team.members.all()))),
            *(
                team.created.isoformat(timespec="seconds"),
                row.has_data_access,
                row.total,
                row.refused,
                row.chosen,
            ),
            row.latest and row.latest.isoformat(timespec="seconds"),
            *(row.scored[board.pk] for board in every_board),
            *map(team.answers.get, questions),
            *(team.paper_url, team.code_url),
        ]

    return write_csv(f"{challenge.slug}-teams.csv", columns, map(cells, rows))


def download(challenge: Challenge, wanted: Filter, by: User | None) -> File:
    audit.record(challenge, by, "Downloaded the roster")
    return export_csv(challenge, wanted)
