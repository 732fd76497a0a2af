"""The entries that one viewer may study on one board, and what to call them."""

from collections.abc import Hashable, Iterable, Mapping
from datetime import UTC, datetime, time
from functools import cached_property
from typing import TypeVar

from leaderboard.models import Entry
from leaderboard.services.access.visibility import BoardAccess, EntryAuthor, ScoreVisibility, Viewer
from leaderboard.services.analyses.spec import EntrySpec
from leaderboard.services.results import ranking

K = TypeVar("K", bound=Hashable)


class VisibleEntries:
    def __init__(self, access: BoardAccess, *, public_names: bool = False) -> None:
        self.access = access
        # Teams get the names that the public gets, so that all of them share one stored output.
        as_public = public_names or not access.viewer.organizer
        self.naming = BoardAccess(Viewer(access.viewer.challenge), access.board) if as_public else access
        listed = ranking.visible(access)
        found = {e.public_id: (e.result_id, e.author, e.received) for e in listed}
        self.unranked = {e.public_id for e in listed if e.unranked}
        self.on_board = set(found)
        for entry in self._off_the_board():
            assert entry.result_id is not None
            found[entry.public_id] = (entry.result_id, EntryAuthor.of(entry), entry.received)
        self.authors = {key: author for key, (_, author, _) in found.items()}
        # If a team takes a name such as "Team 3", it is that team that gets a number added.
        keys = sorted(found, key=lambda key: (self.naming.sees_names(self.authors[key]), found[key][0]))
        names = _distinct({key: self.naming.full_name(self.authors[key]) for key in keys})
        teams = _distinct({self.authors[k].competitor: self.naming.team_name(self.authors[k]) for k in keys})
        self.all = [
            EntrySpec(
                key, result, names[key], teams[author.competitor], author.baseline, self._shown(received)
            )
            for key, (result, author, received) in found.items()
        ]
        """The board from the top, then entries off it whose scores the viewer sees."""

    def _off_the_board(self) -> list[Entry]:
        access, viewer = self.access, self.access.viewer
        if access.visibility is ScoreVisibility.NONE or not (viewer.organizer or viewer.team):
            return []
        entries = access.board.entries.filter(status=Entry.Status.SCORED)
        entries = entries if viewer.organizer else entries.filter(team=viewer.team)
        # Most are on the board, and need not be read in full.
        ids = [pk for pk, key in entries.values_list("pk", "public_id") if key not in self.on_board]
        found = entries.select_related("team").in_bulk(ids)
        return [found[pk] for pk in ids if pk in found and access.sees_scores(found[pk])]

    def _shown(self, received: datetime) -> datetime:
        """Only organizers know when, within its day, every entry came."""
        return received if self.naming.viewer.organizer else datetime.combine(received.date(), time(), UTC)

    def competing(self, entries: Iterable[EntrySpec]) -> list[EntrySpec]:
        return [entry for entry in entries if entry.id in self.on_board and entry.id not in self.unranked]

    @property
    def note(self) -> str:
        """What a reader of the competing entries must know."""
        return "Teams without a system paper are unranked, and left out." if self.unranked else ""

    def is_own(self, public_id: str) -> bool:
        return self.access.viewer.owns(self.authors[public_id].team_id)

    @cached_property
    def _sees_all_files(self) -> bool:
        return self.access.sees_entry_files

    def sees_predictions(self, public_id: str) -> bool:
        return self.is_own(public_id) or self._sees_all_files

    def label(self, entry: EntrySpec) -> str:
        remarks = ["yours"] * self.is_own(entry.id) + ["off the board"] * (entry.id not in self.on_board)
        remarks += ["unranked"] * (entry.id in self.unranked)
        return entry.name + (f" ({', '.join(remarks)})" if remarks else "")

    def best_of_teams(self, entries: Iterable[EntrySpec]) -> list[EntrySpec]:
        best = {entry.public_id for entry in ranking.visible(self.access, every_entry=False)}
        return [entry for entry in entries if entry.id in best]


def _distinct(names: Mapping[K, str]) -> dict[K, str]:
    taken: dict[str, K] = {}
    for key, name in names.items():
        free, number = name, 1
        while free in taken:
            number += 1
            free = f"{name} ({number})"
        taken[free] = key
    return {key: name for name, key in taken.items()}
