"""Blind sheets: entries' outputs on sampled items, shuffled, and under codes that only the site knows."""

import random
import secrets
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import msgspec
from django.db import transaction

from leaderboard.models import Board, Entry, Gold, User
from leaderboard.services import audit
from leaderboard.services.errors import UserError
from leaderboard.services.gold import loading
from leaderboard.services.outside import stored
from scoring.csv_writing import write_csv
from scoring.files import File
from scoring.formats.json import as_cell
from scoring.items import MISSING, Label
from scoring.outside.metrics import SCORER
from scoring.outside.values import Item
from scoring.tasks.base import Task

MAX_ENTRIES = 50
MAX_ROWS = 50_000

_chance = random.SystemRandom()


class Sample(NamedTuple):
    item: Item
    inputs: Mapping[str, Any]
    outputs: list[str]
    """Of each entry."""


def make(board: Board, entries: Sequence[Entry], size: int, metrics: Sequence[str], by: User | None) -> File:
    """Every entry is rated on the same items. Entries with the same output share a row, and so its rating."""
    if len(entries) > MAX_ENTRIES or len(entries) * size > MAX_ROWS:
        raise UserError(f"A sheet holds up to {MAX_ENTRIES} entries and {MAX_ROWS:,} rows. Choose fewer.")
    sample = _sample_reported if board.current.is_custom else _sample_read
    samples = sample(board.current, entries, size)
    fields = list(dict.fromkeys(name for each in samples for name in each.inputs))
    key, rows = {}, []
    for item, inputs, outputs in samples:
        owners = defaultdict(list)
        for entry, output in zip(entries, outputs, strict=True):
            owners[output].append(entry.pk)
        for output, same in owners.items():
            code = f"r{secrets.token_hex(6)}"  # With a letter first, no spreadsheet takes it for a number.
            key[code] = {"item": msgspec.to_builtins(item), "entries": same}
            shown = [as_cell(inputs.get(name, "")) for name in fields]
            rows.append([code, *shown, output, *[""] * len(metrics), ""])
    _chance.shuffle(rows)
    with transaction.atomic():
        board.rating_sheets.create(rows=key)
        made = (
            f"Downloaded a rating sheet of “{board}”, with {len(entries)} entries on {len(samples):,} items"
        )
        audit.record(board.challenge, by, made)
    # An input must not pass for one of the columns that are read back.
    titles = [name if name == "input" else f"input: {name}" for name in fields]
    return write_csv("rating-sheet.csv", ["code", *titles, "output", *metrics, "rater"], rows)


def _sample_read(gold: Gold, entries: Sequence[Entry], size: int) -> list[Sample]:
    opened = loading.open_gold(gold)
    items, task = opened.whole.items, opened.whole.task
    labels = [opened.read(entry).labels for entry in entries]
    samples = []
    for row in _chance.sample(range(len(items)), min(size, len(items))):
        text = items.texts[row] if items.texts else ""
        outputs = [_write_label(task, each[row], text) for each in labels]
        samples.append(Sample(Item(opened.original.items.ids[opened.order[row]]), items.inputs[row], outputs))
    return samples


def _write_label(task: Task, label: Label, text: str) -> str:
    if label is MISSING:
        return ""
    if isinstance(label, frozenset):
        return "; ".join(task.write_fact(fact, text) for fact in sorted(label))
    return task.write_label(label)


def _sample_reported(gold: Gold, entries: Sequence[Entry], size: int) -> list[Sample]:
    """The site cannot read a custom entry, so its scoring program says what is in it."""
    reported = []
    for entry in entries:
        values = stored.load(entry, gold).get(SCORER)
        texts = values.details.get("texts", {}) if values else {}
        reported.append(
            {item: texts[item.name] for item in (values.items if values else ()) if item.name in texts}
        )
    # An entry with no output for an item must not take that item, perhaps a hard one, off the sheet.
    inputs = {item: texts[0] for each in reported for item, texts in each.items()}
    if not inputs:
        raise UserError(
            "The site cannot read these entries. Have your scoring program write the columns input and "
            "output in items.csv, for the items that people should rate."
        )
    return [
        Sample(item, {"input": inputs[item]}, [each[item][1] if item in each else "" for each in reported])
        for item in _chance.sample(list(inputs), min(size, len(inputs)))
    ]
