"""The ratings that a version of the gold has: how many, how far raters agree, and all of them as a table."""

from dataclasses import dataclass

from leaderboard.models import Entry, Gold
from leaderboard.models.entries import OutsideValues
from leaderboard.services.outside import stored
from leaderboard.services.results.metrics import get_metrics
from scoring.csv_writing import write_csv
from scoring.files import File
from scoring.outside import ratings
from scoring.outside.metrics import RATINGS
from scoring.outside.values import Item, Values
from scoring.ranking import ordered

COLUMNS = ("team", "entry", "id", "group", "block", "rater", "metric", "value", "weight")


@dataclass(frozen=True)
class MetricSummary:
    title: str
    entries: int
    is_per_item: bool
    agreement: ratings.Agreement


@dataclass(frozen=True)
class Summary:
    gold: Gold
    metrics: list[MetricSummary]
    scores: list[tuple[Entry, list[str]]]
    """Of each rated entry, over all its rated items. The best in the first metric comes first."""


def _load(gold: Gold) -> dict[Entry, Values]:
    rows = OutsideValues.objects.filter(gold=stored.get_holder(gold, RATINGS), source=RATINGS)
    rows = rows.filter(entry__board=gold.board_id).select_related("entry__team", "entry__file", "file")
    return {row.entry: Values.parse(row.file.read()) for row in rows.order_by("entry")}


def summarize(gold: Gold) -> Summary | None:
    by_entry = _load(gold)
    units = [unit for values in by_entry.values() for unit in ratings.list_rated(values)]
    agreements = ratings.measure_agreement(units)
    metrics = [each for each in get_metrics(gold).values() if each.name in agreements]
    if not metrics:
        return None
    scores = {entry: values.scores for entry, values in by_entry.items()}
    rows = [
        MetricSummary(
            metric.title,
            sum(metric.name in own for own in scores.values()),
            all(unit.item for unit in units if unit.metric == metric.name),
            agreements[metric.name],
        )
        for metric in metrics
    ]
    first = metrics[0]
    entries = ordered(scores, lambda e: scores[e].get(first.name), lower_is_better=first.lower_is_better)
    return Summary(
        gold, rows, [(e, [m.scale.format(scores[e].get(m.name)) for m in metrics]) for e in entries]
    )


def write_table(gold: Gold) -> File:
    """It uploads again as it is, so that later ratings can be added to these."""
    rows = []
    for entry, values in _load(gold).items():
        for unit in ratings.list_rated(values):
            item = unit.item or Item("")
            place = entry.team.name, f"entry{entry.number}", item.id, item.group, item.block
            rows += [(*place, rater, unit.metric, value, unit.weight) for rater, value in unit.scores]
    return write_csv(f"{gold.board.track.slug}-ratings.csv", COLUMNS, rows)
