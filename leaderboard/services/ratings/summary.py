"""The ratings that a version of the gold has: how many, how far raters agree, and all of them as a table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from leaderboard.models import Entry, Gold
from leaderboard.models.entries import OutsideValues
from leaderboard.services.outside import stored
from scoring.files import File
from scoring.outside import ratings
from scoring.outside.metrics import RATINGS, from_source
from scoring.outside.values import Item, Values

COLUMNS = ("team", "entry", "id", "group", "block", "rater", "metric", "value", "weight")


@dataclass(frozen=True)
class MetricSummary:
    title: str
    entries: int
    is_per_item: bool
    agreement: ratings.Agreement


def _load(gold: Gold) -> dict[Entry, list[ratings.Rated]]:
    rows = OutsideValues.objects.filter(gold=stored.get_holder(gold, RATINGS), source=RATINGS)
    rows = rows.filter(entry__board=gold.board_id).select_related("entry__team", "file").order_by("entry")
    return {row.entry: ratings.list_rated(Values.parse(row.file.read())) for row in rows}


def summarize(gold: Gold) -> Iterator[MetricSummary]:
    by_entry = _load(gold).values()
    units = [unit for own in by_entry for unit in own]
    agreements = ratings.measure_agreement(units)
    for metric in from_source(gold.outside_metrics, RATINGS):
        if metric.name in agreements:
            entries = sum(any(unit.metric == metric.name for unit in own) for own in by_entry)
            is_per_item = all(unit.item for unit in units if unit.metric == metric.name)
            yield MetricSummary(metric.title or metric.name, entries, is_per_item, agreements[metric.name])


def write_table(gold: Gold) -> File:
    """It uploads again as it is, so that later ratings can be added to these."""
    rows = []
    for entry, units in _load(gold).items():
        for unit in units:
            item = unit.item or Item("")
            place = entry.team.name, f"entry{entry.number}", item.id, item.group, item.block
            rows += [(*place, rater, unit.metric, value, unit.weight) for rater, value in unit.scores]
    return write_csv(f"{gold.board.track.slug}-ratings.csv", COLUMNS, rows)


def write_csv(name: str, columns: Sequence[str], rows: Sequence[Sequence[object]]) -> File:
    # Imported here, since pandas would add a third of a second to the start of every process.
    import pandas as pd

    from scoring import exports

    return File(name, exports.csv_text(pd.DataFrame(rows, columns=list(columns))).encode("utf-8-sig"))
