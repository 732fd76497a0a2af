"""A task that the organizer's own program scores. Its gold and its entries are any files."""

from collections.abc import Sequence

import msgspec
import numpy as np

from scoring.counts import Counts
from scoring.files import File
from scoring.findings import input_error
from scoring.items import EMPTY, Column, Items, Labels
from scoring.outside import CUSTOM
from scoring.outside.folders import digest_contents, list_files
from scoring.outside.values import Item
from scoring.problems import Problem
from scoring.tasks.base import Options, Task
from scoring.values import columns


class Custom(Task):
    """Its items are those that values have been given for, in `Options.items`. They have no labels."""

    name = CUSTOM
    title = "Scored by your own program"
    entry_format = (
        "Send one file, or a zip of several, as the organizers describe. Their own program scores it."
    )
    metrics = {}
    blocks = ()
    has_facts = False
    needs_sessions = True

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        if not options.outside_metrics:
            hint = "Declare its metrics on a track of a site, and run `goldboard scorer`."
            raise input_error("", "The task custom has no metrics of its own", hint)

    def read_gold(self, file: File) -> tuple[Items, Labels, list[Problem]]:
        if self.options.items:
            items = _make_items(msgspec.json.decode(self.options.items.data, type=list[Item]))
        else:
            # A stand-in for each part. Their texts tie together the boards that have the same gold.
            digest = digest_contents(file)
            items = Items(["1", "2"], [{}, {}], {}, [digest, digest])
        return items, _blank(items), []

    def read_entry(self, file: File, items: Items) -> tuple[Labels, list[Problem]]:
        list_files(file)
        return _blank(items), []

    def count(self, items: Items, gold: Labels, predicted: Labels) -> Counts:
        return Counts({"items": columns(np.ones(len(items)))})

    def inputs_file(self, items: Items) -> File:
        return File("inputs", b"")

    def sample_entry(self, items: Items) -> File:
        return File("sample-entry", b"")


def _blank(items: Items) -> Labels:
    return Column(np.zeros(len(items), np.intp), [EMPTY])


def _make_items(listed: Sequence[Item]) -> Items:
    # Items that share an id across groups form one block. A split keeps sessions whole.
    blocks = Column.of(item.block or item.id for item in listed)
    attributes = {"session": blocks}
    if len(blocks.values) < len(listed):
        attributes["block"] = blocks
    if any(item.group for item in listed):
        attributes["group"] = Column.of(item.group for item in listed)
    names = [item.name for item in listed]
    return Items(names, [{}] * len(listed), attributes, names)
