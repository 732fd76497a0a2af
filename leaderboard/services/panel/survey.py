"""What is in a version of the gold, for its organizers to check."""

import json
from dataclasses import dataclass

from leaderboard.models import Gold, Part, User
from leaderboard.services import audit, opened
from scoring.files import File

EXAMPLES = 3
FILES = {"file": "The gold (this is logged)", "inputs": "Test inputs", "sample": "Sample entry"}


@dataclass(frozen=True)
class Spread:
    """Sample sizes by intent, topic or the like. Without a split there is one column of numbers."""

    title: str
    columns: list[str]
    rows: list[list[str | int]]


@dataclass(frozen=True)
class Survey:
    split: bool
    sizes: dict[str, dict[str, int | str]]
    own_score: float | None
    """The ranking metric of the gold, entered as it is."""
    disguised: bool
    examples: list[str]
    """The first inputs, as teams get them."""
    spreads: list[Spread]


def of(gold: Gold) -> Survey:
    open_gold = opened.open_gold(gold)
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
        if rows := [[key, *(each.get(key, 0) for each in sizes)] for key in sizes[0]]:
            spreads.append(Spread(breakdown.title, [name.replace("_", " ").capitalize(), *tables], rows))
    first = zip(whole.items.ids[:EXAMPLES], whole.items.inputs, strict=False)
    examples = [json.dumps({"id": name, **inputs}, ensure_ascii=False) for name, inputs in first]
    names = {"Public part": Part.PUBLIC, "Private part": Part.PRIVATE} if split else {"Size": Part.PUBLIC}
    return Survey(
        split=split,
        sizes={name: gold.sizes[part] for name, part in names.items()},
        own_score=whole.metrics(counts).get(gold.board.metric),
        disguised=whole is not open_gold.original,
        examples=examples,
        spreads=spreads,
    )


def file(gold: Gold, key: str, by: User | None) -> File | None:
    if key not in FILES:
        return None
    if key == "file":
        audit.record(gold.board.challenge, by, f"Downloaded gold {gold} of “{gold.board}”")
    return getattr(gold, key).read()
