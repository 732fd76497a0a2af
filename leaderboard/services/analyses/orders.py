"""Work for a worker, with everything that its answer depends on and nothing else."""

import hashlib
from collections.abc import Sequence
from datetime import datetime
from functools import cache
from importlib.metadata import version

import msgspec

from leaderboard.services.access.visibility import BoardAccess
from leaderboard.services.results import rescoring, significance

Given = dict[str, list[str]]
"""Parameters as they come in an address."""

ENTRY_PARAMETERS = ("entry", "a", "b")
"""These take entries: by public id in an address, and by name in an order."""


class Member(msgspec.Struct, frozen=True, omit_defaults=True):
    """An entry, under the names by which the order's readers may know it."""

    id: str
    result: int
    name: str
    team: str
    baseline: bool
    received: datetime | None = None
    description: str = ""


class Subject(msgspec.Struct, frozen=True):
    """One part of one version of a board's gold, with entries in the board's order."""

    title: str
    gold: int
    layout: int
    dev: int | None
    part: str
    metric: str
    block: str
    basis: str
    members: tuple[Member, ...]

    @classmethod
    def of(cls, access: BoardAccess, members: Sequence[Member] = ()) -> "Subject":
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
            members=tuple(members),
        )


class Order(msgspec.Struct, frozen=True):
    name: str
    subjects: list[Subject]
    given: Given = {}
    filters: list[str] = []
    """What the dialogue browser takes, for links to it."""

    @property
    def key(self) -> str:
        content = msgspec.json.encode([_software(), self], order="deterministic")
        return f"{self.name}/{hashlib.sha256(content).hexdigest()}"


@cache
def _software() -> str:
    return f"{version('goldboard')}/{version('plotly')}/{rescoring.SCORER}"
