"""What a release gives away of the gold: its labels without its private columns, and each item's part."""

import csv
import io
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from leaderboard.models import Board, Gold, StoredFile
from leaderboard.services.gold import declarations, loading
from scoring.blocks import ID_PREFIX
from scoring.files import File
from scoring.formats.roles import PRIVATE
from scoring.formats.table_items import GROUPINGS
from scoring.items import Column
from scoring.tasks import task_class
from scoring.tasks.table import TableTask
from scoring.testset import TestSet

# So many written files stay in memory, since every list of downloads shows their sizes.
KEPT = 4


@dataclass(frozen=True)
class DerivedFile:
    """It is written only when it is asked for."""

    name: str
    read: Callable[[], File]

    @property
    def size(self) -> int:
        return len(self.read().data)


def without_private_columns(test_set: TestSet, block: str) -> TestSet:
    """Of one that the track takes as its `block`, only which items share a value is kept."""
    if not (test_set.declaration and test_set.declaration.named(PRIVATE)):
        return test_set
    roles, attributes = test_set.declaration.fields, test_set.items.attributes
    kept = {
        name: column
        for name, column in attributes.items()
        if name in (*GROUPINGS, ID_PREFIX) or roles.get(name, PRIVATE) != PRIVATE
    }
    if block in attributes.keys() - kept.keys():
        column = attributes[block]
        kept[block] = Column(column.codes, [str(number) for number, _ in enumerate(column.values, 1)])
    return replace(test_set, items=replace(test_set.items, attributes=kept))


def has_private_columns(gold: Gold) -> bool:
    if not issubclass(task_class(gold.task), TableTask):
        return False
    found = declarations.from_stored(gold.declaration) or loading.open_gold(gold).original.declaration
    return bool(found and found.named(PRIVATE))


def get_labels_file(board: Board) -> StoredFile | DerivedFile:
    gold = board.current
    if not has_private_columns(gold):
        return gold.labels
    opened = loading.open_gold(gold)
    name = "gold.zip" if opened.whole.task.group_tasks else "gold.jsonl"
    return DerivedFile(name, partial(_write_labels, opened, board.track.block))


def get_split_file(gold: Gold) -> DerivedFile:
    """Which part each item is in, under the ids of the released labels."""
    return DerivedFile("split.csv", lambda: _write_split(loading.open_gold(gold)))


@lru_cache(maxsize=KEPT)
def _write_labels(opened: loading.OpenGold, block: str) -> File:
    return without_private_columns(opened.whole, block).gold_file()


@lru_cache(maxsize=KEPT)
def _write_split(opened: loading.OpenGold) -> File:
    parts = {row: name for name, part in opened.parts.items() for row in part.rows.tolist()}
    rows = ((item, parts[row]) for row, item in enumerate(opened.whole.items.ids))
    csv.writer(text := io.StringIO()).writerows([("id", "part"), *rows])
    return File("split.csv", text.getvalue().encode())
