"""The entries that one viewer may study on one board, and what to call them."""

from collections.abc import Hashable, Mapping
from datetime import UTC, datetime, time
from functools import cached_property
from typing import NamedTuple, TypeVar

from leaderboard.models import Entry
from leaderboard.services.access.visibility import BoardAccess, EntryAuthor, ScoreVisibility, Viewer
from leaderboard.services.analyses.orders import Member
from leaderboard.services.results import ranking

K = TypeVar("K", bound=Hashable)


class Candidate(NamedTuple):
    member: Member
    author: EntryAuthor
    received: datetime
    competes: bool


class Roster:
    def __init__(self, access: BoardAccess, *, public_names: bool = False) -> None:
        self.access = access
        viewer = access.viewer
        # Teams get the names that the public gets, so that all of them share one stored answer.
        as_public = public_names or not viewer.organizer
        self.naming = BoardAccess(Viewer(viewer.challenge), access.board) if as_public else access

    @cached_property
    def candidates(self) -> dict[str, Candidate]:
        """By public id: the board from the top, then entries off it whose scores the viewer sees."""
        found = {
            line.public_id: (line.result_id, line.author, line.received, True)
            for line in ranking.visible(self.access)
        }
        for entry in self._off_the_board():
            assert entry.result_id is not None
            found[entry.public_id] = (entry.result_id, EntryAuthor.of(entry), entry.received, False)
        # If a team takes a name such as "Team 3", it is that team that gets a number added.
        bylines = {key: found[key][1] for key in found}
        keys = sorted(bylines, key=lambda key: (self.naming.sees_names(bylines[key]), found[key][0]))
        names = _distinct({key: self.naming.full_name(bylines[key]) for key in keys})
        teams = _distinct({_team(bylines[key]): self.naming.team_name(bylines[key]) for key in keys})
        return {
            key: Candidate(
                Member(key, result, names[key], teams[_team(author)], author.baseline), author, when, competes
            )
            for key, (result, author, when, competes) in found.items()
        }

    def _off_the_board(self) -> list[Entry]:
        viewer, board = self.access.viewer, self.access.board
        if self.access.scope is ScoreVisibility.NONE or not (viewer.organizer or viewer.team):
            return []
        entries = board.entries.filter(status=Entry.Status.SCORED).exclude(pk__in=ranking.competing(board))
        entries = entries if viewer.organizer else entries.filter(team=viewer.team)
        return [entry for entry in entries.select_related("team") if self.access.sees_scores(entry)]

    @property
    def competing(self) -> list[Candidate]:
        return [each for each in self.candidates.values() if each.competes]

    def record_holders(self) -> set[str]:
        """The entries that are the best on the board in some metric."""
        lines = ranking.visible(self.access)
        names = lines[0].metrics if lines else {}
        return {max(lines, key=lambda line: line.metrics.get(name, 0)).public_id for name in names}

    def owned(self, candidate: Candidate) -> bool:
        return self.access.viewer.owns(candidate.author.team_id)

    @cached_property
    def _sees_all_files(self) -> bool:
        return self.access.sees_entry_files

    def sees_predictions(self, candidate: Candidate) -> bool:
        return self.owned(candidate) or self._sees_all_files

    def received(self, candidate: Candidate) -> datetime:
        """Only organizers know when, within its day, every entry came."""
        if self.naming.viewer.organizer:
            return candidate.received
        return datetime.combine(candidate.received.date(), time(), UTC)


def best_of_teams(candidates: list[Candidate]) -> list[Candidate]:
    best: dict[str, Candidate] = {}
    for each in candidates:
        best.setdefault(each.member.team, each)
    return list(best.values())


def _team(author: EntryAuthor) -> tuple[int, bool]:
    return author.team_id, author.baseline


def _distinct(names: Mapping[K, str]) -> dict[K, str]:
    taken: dict[str, K] = {}
    for key, name in names.items():
        free, number = name, 1
        while free in taken:
            number += 1
            free = f"{name} ({number})"
        taken[free] = key
    return {key: name for name, key in taken.items()}
