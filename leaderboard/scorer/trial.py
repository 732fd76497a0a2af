"""`--try`: the program on one local file, and what a site would make of its output."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from leaderboard.scorer.protocol import CAUSES
from leaderboard.scorer.running import ProgramResult
from leaderboard.services.errors import UserError
from scoring import statistics
from scoring.counts import Counts
from scoring.items import Column
from scoring.outside.metrics import make_metrics, parse_declared
from scoring.outside.output import list_names, read_output


def summarize(outcome: ProgramResult, declared: Sequence[Mapping[str, Any]] | None) -> list[dict[str, str]]:
    """A row for each metric. Without a track's declared ones, for all that the program wrote."""
    if outcome.failure:
        raise UserError(f"{CAUSES[outcome.failure]}.")
    if declared is None:
        declared = [{"name": name} for name in list_names(outcome.files)]
    values = read_output(outcome.files, parse_declared(declared))
    if values.refusal:
        raise UserError(f"The entry is refused. Its team would read:\n{values.refusal}")
    if not declared:
        raise UserError("The scoring program gave no score. Write scores.json, scores.txt or items.csv.")
    counts = Counts(values.tallies([item.name for item in values.items]))
    blocks = Column.of(item.block or item.id for item in values.items)
    rows = []
    for name, metric in make_metrics(declared).items():
        row = {"metric": name, "score": metric.scale.format(values.scores[name])}
        row |= {"95% interval": "none without items.csv", "items": ""}
        if series := values.series.get(name):
            found = statistics.interval(statistics.block_sums(counts, metric, blocks, "block"))
            bounds = map(metric.scale.format, (found.low, found.high))
            row["95% interval"] = " to ".join(bounds) if found.is_finite else "none"
            row["items"] = f"{len(np.unique(series.places)):,}"
        rows.append(row)
    return rows
