"""What is in a version of the gold, for its organizers to check."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from leaderboard.models import Gold, Part, User
from leaderboard.services import audit
from leaderboard.services.analyses.output import Cell, RenderedTable, Row
from leaderboard.services.gold import loading
from scoring.files import File

EXAMPLES = 3
FILES = {"file": "The gold (this is logged)", "inputs": "Test inputs", "sample": "Sample entry"}


@dataclass(frozen=True)
class GoldSummary:
    split: bool
    sizes: dict[str, dict[str, int | str]]
    own_score: float | None
    """The ranking metric of the gold, entered as it is."""
    examples: list[str]
    """The first inputs, as teams get them."""
    given_classes: list[str]
    inputs_only: bool
    """Whether teams get no file that shows them the labels."""
    spreads: list[RenderedTable]
    """Sample sizes by intent, topic or the like. Without a split there is one column of numbers."""


def _row(label: str, numbers: Iterable[str]) -> Row:
    return Row([Cell(label), *(Cell(number, numeric=True) for number in numbers)])


def get_summary(gold: Gold) -> GoldSummary:
    open_gold, track = loading.open_gold(gold), gold.board.track
    whole, parts = open_gold.whole, open_gold.parts
    split = parts[Part.PUBLIC] is not parts[Part.PRIVATE]
    counts = whole.count(whole.gold)
    tables = {"All" if split else "Sample size": whole.breakdowns(counts)}
    if split:
        tables |= {
            name.capitalize(): part.test_set.breakdowns(counts.take(part.rows))
            for name, part in parts.items()
        }
    spreads = []
    for breakdown in whole.task.breakdowns:
        name = breakdown.name
        sizes = [{row[name]: row["support"] for row in table[name]} for table in tables.values()]
        rows = [_row(str(key), (f"{each.get(key, 0):,}" for each in sizes)) for key in sizes[0]]
        if rows:
            columns = _row(name.replace("_", " ").capitalize(), tables).cells
            spreads.append(RenderedTable(name, breakdown.title, "", None, columns, rows, len(rows)))
    first = zip(whole.items.ids[:EXAMPLES], whole.items.inputs, strict=False)
    examples = [json.dumps({"id": name, **inputs}, ensure_ascii=False) for name, inputs in first]
    names = {"Public part": Part.PUBLIC, "Private part": Part.PRIVATE} if split else {"Size": Part.PUBLIC}
    return GoldSummary(
        split=split,
        sizes={name: gold.sizes[part] for name, part in names.items()},
        own_score=whole.metrics(counts).get(gold.board.metric),
        examples=examples,
        given_classes=sorted(whole.task.classes) if gold.classes_id and track.public_classes else [],
        inputs_only=bool(whole.task.classes or whole.task.has_facts)
        and not (gold.train or gold.ontology or track.dev or track.downloads.exists()),
        spreads=spreads,
    )


def list_files(gold: Gold) -> dict[str, str]:
    """The titles by key. The site makes no files of gold that only the organizer's program can read."""
    return {"file": FILES["file"]} if gold.is_custom else FILES


def download_file(gold: Gold, key: str, by: User | None) -> File | None:
    if key not in list_files(gold):
        return None
    if key == "file":
        audit.record(gold.board.challenge, by, f"Downloaded gold {gold} of “{gold.board}”")
    return getattr(gold, key).read()
