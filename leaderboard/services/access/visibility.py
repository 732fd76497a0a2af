"""Who may see what. Pages, figures, API, exports and mail all ask here, on every request."""

from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import NamedTuple

from django.db.models import Q, QuerySet

from leaderboard.models import Board, Challenge, Entry, Part, Phase, Release, Team, User
from leaderboard.services import boards


@dataclass(frozen=True)
class Viewer:
    """What someone is to one challenge. With only the challenge given, a member of the public."""

    challenge: Challenge
    team: Team | None = None
    organizer: bool = False
    user: User | None = None
    impersonating: bool = False
    """An organizer who is viewing as a team or as the public, and can change nothing meanwhile."""

    @classmethod
    def of(cls, challenge: Challenge, user: User | None) -> "Viewer":
        if user is None:
            return cls(challenge)
        team = Team.objects.filter(challenge=challenge, members__user=user).first()
        return cls(challenge, team, user.is_superuser or challenge.organizers.contains(user), user)

    @property
    def sees_challenge(self) -> bool:
        return self.organizer or self.impersonating or not self.challenge.draft

    @property
    def has_data_access(self) -> bool:
        """Whether they may have the challenge's data: an approved team that accepted today's rules."""
        team, rules = self.team, self.challenge.rules
        return self.organizer or (team is not None and team.approved and team.has_accepted(rules))

    def owns(self, team_id: int) -> bool:
        return self.team is not None and self.team.pk == team_id

    def is_member_or_organizer(self, team_id: int) -> bool:
        return self.organizer or self.owns(team_id)

    def sees_name(self, team_id: int, revealed: bool) -> bool:
        return not self.challenge.anonymous or revealed or self.is_member_or_organizer(team_id)


def visible_challenges(user: User | None) -> QuerySet[Challenge]:
    """`Viewer.sees_challenge`, for all challenges at once."""
    if user is None:
        return Challenge.objects.filter(draft=False)
    if user.is_superuser:
        return Challenge.objects.all()
    return Challenge.objects.filter(Q(draft=False) | Q(pk__in=user.organized.all()))


class EntryAuthor(NamedTuple):
    """Whose an entry is, before anonymity is applied."""

    team_id: int
    team_name: str
    team_number: int
    revealed: bool
    baseline: bool
    number: int | None
    name: str

    @classmethod
    def of(cls, entry: Entry) -> "EntryAuthor":
        team = entry.team
        return cls(team.pk, team.name, team.number, team.revealed, entry.baseline, entry.number, entry.name)

    @property
    def competitor(self) -> tuple[int, bool]:
        """A baseline that was entered under a team's name has a place of its own on a board."""
        return self.team_id, self.baseline

    @property
    def shown_number(self) -> int:
        return 0 if self.baseline else self.team_number

    @property
    def citation(self) -> str:
        return f"team{self.shown_number}.entry{self.number or ''}"


class ScoreVisibility(Enum):
    NONE = "none"
    OWN = "own"
    ALL = "all"


class BoardAccess:
    """What one viewer may see of one board."""

    def __init__(
        self, viewer: Viewer, board: Board, part: str | None = None, *, preview: bool = True
    ) -> None:
        """Only an organizer's choice of `part` counts. Without `preview`, they see all entries."""
        self.viewer = viewer
        self.board = board
        self._preview = preview
        self.part: str = Part.PUBLIC.value if board.phase.awaits_results else Part.PRIVATE.value
        if viewer.organizer and part in Part.values:
            self.part = part

    @cached_property
    def visibility(self) -> ScoreVisibility:
        """Whose scores."""
        phase = self.board.phase
        if self.viewer.organizer:
            return ScoreVisibility.ALL
        if boards.is_locked(self.board):
            return ScoreVisibility.NONE
        if phase.published or phase.scores == Phase.Scores.PUBLIC:
            return ScoreVisibility.ALL
        return (
            ScoreVisibility.OWN
            if phase.scores == Phase.Scores.TEAM and self.viewer.team
            else ScoreVisibility.NONE
        )

    @property
    def part_name(self) -> str:
        return self.part if self.board.test_set.private_share else "all"

    @property
    def part_title(self) -> str:
        return "the whole test set" if self.part_name == "all" else f"the {self.part} part of the test set"

    @property
    def previews_final(self) -> bool:
        """Where only organizers see a board, it holds exactly the entries that publishing would take."""
        phase = self.board.phase
        secret = phase.scores == Phase.Scores.HIDDEN or (
            self.part == Part.PRIVATE and phase.kind != Phase.Kind.POST
        )
        limited = bool(phase.final_entries) and not phase.published
        return self._preview and self.viewer.organizer and secret and limited

    @property
    def audience(self) -> str:
        """For cache keys: viewers with the same audience see the same on this version of the board."""
        viewer, board = self.viewer, self.board
        who = f"{viewer.organizer}/{viewer.team and viewer.team.pk}"
        return f"{board.version}/{board.statistics_version}/{self.part}/{self.visibility.value}/{who}"

    def sees_entry(self, entry: Entry) -> bool:
        return self.viewer.is_member_or_organizer(entry.team_id) or (
            self.visibility is ScoreVisibility.ALL and Entry.objects.filter(pk=entry.pk).competing().exists()
        )

    def sees_scores(self, entry: Entry) -> bool:
        if entry.status != Entry.Status.SCORED or not self.sees_entry(entry):
            return False
        # A team that got its quota back must not get the score as well.
        refunded = entry.withdrawn is not None and not entry.uses_quota
        return self.viewer.organizer or (self.visibility is not ScoreVisibility.NONE and not refunded)

    def sees_messages(self, entry: Entry) -> bool:
        """Errors and warnings quote the entry and the test inputs."""
        return self.viewer.is_member_or_organizer(entry.team_id)

    def sees_names(self, author: EntryAuthor) -> bool:
        """The team's name, and all else that it typed."""
        return self.viewer.sees_name(author.team_id, author.revealed)

    @property
    def filters_by_field(self) -> bool:
        return self.viewer.organizer or not self.board.challenge.anonymous

    def team_name(self, author: EntryAuthor) -> str:
        return author.team_name if self.sees_names(author) else f"Team {author.shown_number}"

    def entry_name(self, author: EntryAuthor) -> str:
        if not self.sees_names(author):
            return author.citation
        return author.name or (f"entry{author.number}" if author.number else "entry")

    def full_name(self, author: EntryAuthor) -> str:
        """One name for an entry, unique on its board, for figures and tables."""
        return f"{author.team_name}.entry{author.number}" if self.sees_names(author) else author.citation

    def sees_file(self, entry: Entry) -> bool:
        if entry.file_id is None or not self.sees_entry(entry):
            return False
        if self.viewer.owns(entry.team_id) and not self.board.track.live:
            return True
        return self._entries_released

    @property
    def sees_entry_files(self) -> bool:
        """Other teams' predictions, in any form: files, an ensemble of them, or turn by turn."""
        return self.visibility is ScoreVisibility.ALL and self._entries_released

    @property
    def _entries_released(self) -> bool:
        """Predictions quote the inputs, which a live track keeps until its labels are released."""
        board = self.board
        return self._released(board.test_set.entries_released) and (not board.track.live or self.sees_inputs)

    @property
    def sees_labels(self) -> bool:
        """The gold, and what works item by item: confusions, null distributions, ensembles, the oracle."""
        return self._released(self.board.test_set.labels_released)

    @property
    def sees_inputs(self) -> bool:
        board = self.board
        if self.viewer.organizer or self.sees_labels:
            return True
        begun = board.phase.state != "upcoming" and not boards.is_locked(board)
        return self.viewer.has_data_access and begun and not board.track.live

    def _released(self, to: str) -> bool:
        if self.viewer.organizer:
            return True
        allowed = to == Release.PUBLIC or (to == Release.TEAMS and self.viewer.has_data_access)
        return allowed and not boards.is_embargoed(self.board)
