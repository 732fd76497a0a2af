"""Outside values as part of an entry's counts and scores."""

from collections.abc import Collection, Iterable

from leaderboard.models import Gold, Part, Result
from leaderboard.services.gold.loading import OpenGold
from scoring.counts import Counts
from scoring.outside.values import Values

WHOLE_ONLY = (
    "These scores are for the whole test set, which has a private part, so they are shown only in the "
    "official result: {}."
)


def add_counts(counts: Counts, gold: OpenGold, given: Collection[Values]) -> Counts:
    if not any(values.series for values in given):
        return counts
    ids = [gold.original.items.ids[row] for row in gold.order.tolist()]
    added = {name: tally for values in given for name, tally in values.tallies(ids).items()}
    return Counts({**counts.tallies, **added})


def add_totals(result: Result, gold: Gold, given: Iterable[Values]) -> None:
    """A score without per-item values cannot be split, and would tell of the private part."""
    declared = dict(gold.metrics)
    totals = {name: score for values in given for name, score in values.totals.items() if name in declared}
    if not totals:
        return
    result.metrics[Part.PRIVATE.value] = result.metrics[Part.PRIVATE] | totals
    if gold.board.test_set.private_share:
        result.remarks.append(WHOLE_ONLY.format(", ".join(totals)))
    else:
        result.metrics[Part.PUBLIC.value] = result.metrics[Part.PUBLIC] | totals
