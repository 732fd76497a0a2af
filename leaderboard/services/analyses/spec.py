"""Work for a worker: all that its output depends on, and nothing else. Jobs store it under these names."""

import hashlib
from collections.abc import Sequence
from datetime import datetime
from functools import cache
from importlib.metadata import version
from typing import Any

import msgspec

from leaderboard.services.access.visibility import BoardAccess
from leaderboard.services.gold import release
from leaderboard.services.results import rescoring, significance

QueryParams = dict[str, list[str]]
OUTPUT_FORMAT = 3


class EntrySpec(msgspec.Struct, frozen=True, omit_defaults=True):
    """An entry, under the names by which the output's readers may know it."""

    id: str
    result: int
    name: str
    team: str
    baseline: bool
    received: datetime | None = None
    description: str = ""
    paper_url: str = ""
    code_url: str = ""


class TrackSpec(msgspec.Struct, frozen=True, rename={"entries": "members"}):
    """One part of one version of a board's gold, with entries in the board's order."""

    title: str
    gold: int
    layout: int
    dev: int | None
    part: str
    metric: str
    block: str
    basis: str
    entries: tuple[EntrySpec, ...]
    selection: str = ""
    """What the reader is told if some of the board's entries are left out."""
    private_columns: bool = False
    """Whether the gold has private columns that the reader may see."""

    @classmethod
    def of(cls, access: BoardAccess, entries: Sequence[EntrySpec], selection: str = "") -> "TrackSpec":
        board = access.board
        return cls(
            title=board.track.title,
            gold=board.current.pk,
            layout=board.current.layout_id,
            dev=board.track.dev_id,
            part=access.part if board.test_set.private_share else "public",
            metric=board.metric,
            block=board.track.block,
            basis=significance.basis(board, access.part),
            entries=tuple(entries),
            selection=selection,
            private_columns=access.viewer.organizer and release.has_private_columns(board.current),
        )


class OverallSpec(msgspec.Struct, frozen=True):
    """An overall ranking as a report's readers may see it."""

    slug: str
    title: str
    caption: str
    records: tuple[list[str], list[list[Any]]]
    """The headings and rows of its CSV file."""
    printed: list[dict[str, Any]]
    """Each a `PrintedColumn`."""


class AnalysisSpec(msgspec.Struct, frozen=True, rename={"tracks": "subjects"}):
    name: str
    tracks: list[TrackSpec]
    given: QueryParams = {}
    """Here entries go by name. In an address, they go by public id."""
    overall: list[OverallSpec] = []

    @property
    def key(self) -> str:
        content = msgspec.json.encode([_software(), self], order="deterministic")
        return f"{self.name}/{hashlib.sha256(content).hexdigest()}"


@cache
def _software() -> str:
    return f"{version('goldboard')}/{version('plotly')}/{rescoring.SCORING_VERSION}/{OUTPUT_FORMAT}"
