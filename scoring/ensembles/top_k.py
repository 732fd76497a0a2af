"""Ensembles of the k best entries: a table for a few k, and a curve for all."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, product
from typing import TYPE_CHECKING, Any

from scoring.ensembles.oracle.search import scorers_for
from scoring.ensembles.pool import Pool, PoolEntry
from scoring.ensembles.rules import rules_named
from scoring.ensembles.significance import MARK_ALPHA, BestEntryTest, against_best
from scoring.progress import Progress, share, stages
from scoring.ranking import defined, first_per_team
from scoring.statistics import SHUFFLES
from scoring.statistics.choices import metric_named

if TYPE_CHECKING:
    import pandas as pd

SIZES = (3, 5, 10)


@dataclass(frozen=True)
class TopKRow:
    k: int
    rule: str
    members: list[PoolEntry]
    metrics: Mapping[str, float | None]
    versus: dict[str, BestEntryTest]


@dataclass(frozen=True)
class TopK:
    rank_by: str
    best_single: Mapping[str, float | None]
    """The best score of any one entry, by metric."""
    rows: list[TopKRow]
    caption: str

    def table(self) -> "pd.DataFrame":
        """A row per k and rule; a column per metric, and one for its mark."""
        import pandas as pd

        rows = [
            {"k": row.k, "rule": row.rule, **row.metrics}
            | {f"{name}_mark": versus.mark for name, versus in row.versus.items()}
            for row in self.rows
        ]
        return pd.DataFrame(rows).set_index(["k", "rule"])

    def to_json(self) -> dict[str, Any]:
        rows = [
            {
                "k": row.k,
                "rule": row.rule,
                "members": [member.name for member in row.members],
                "metrics": row.metrics,
                "marks": {name: versus.mark for name, versus in row.versus.items()},
                "p_values": {name: defined(each.comparison.p_value) for name, each in row.versus.items()},
            }
            for row in self.rows
        ]
        return {
            "rank_by": self.rank_by,
            "best_single": self.best_single,
            "rows": rows,
            "caption": self.caption,
        }


@dataclass(frozen=True)
class Curve:
    metric: str
    members: list[PoolEntry]
    best_single: float | None
    scores: dict[str, list[float | None]]
    """By rule, for k = 1, 2, … of `members`."""


def top_k_table(
    pool: Pool,
    *,
    teams: Sequence[Hashable] | None = None,
    rules: Iterable[str] | None = None,
    metrics: Sequence[str] | None = None,
    block: str | None = None,
    shuffles: int = SHUFFLES,
    seed: int = 0,
    progress: Progress | None = None,
) -> TopK:
    """The best 3, 5, 10 and all entries under each rule. With `teams`, only each team's best counts.

    `metrics` limits those that are tested.
    """
    test_set = pool.test_set
    ranks = _candidates(pool, teams)
    sizes = [*(k for k in SIZES if k < len(ranks)), len(ranks)]
    rows = []
    for (k, rule), report in stages(list(product(sizes, rules_named(test_set.task, rules))), progress):
        counts = test_set.count(pool.vote(rule, ranks[:k]))
        versus = against_best(pool, counts, metrics=metrics, block=block, shuffles=shuffles, seed=seed)
        rows.append(TopKRow(k, rule, [pool.members[r] for r in ranks[:k]], test_set.metrics(counts), versus))
        report(1)
    blocks = len(test_set.blocks(block).values)
    caption = (
        "+ and − mark a score better or worse than that of the best single entry in the metric, at "
        f"p < {MARK_ALPHA} (block: {test_set.block_name(block)}, {blocks:,} in all). "
        "The marks are not corrected for multiple comparisons, and the members were chosen on the same data."
    )
    best_single = {name: pool.scores[pool.best(name)][name] for name in test_set.task.metrics}
    return TopK(pool.rank_by, best_single, rows, caption)


def score_against_k(
    pool: Pool,
    metric: str | None = None,
    *,
    teams: Sequence[Hashable] | None = None,
    rules: Iterable[str] | None = None,
    progress: Progress | None = None,
) -> Curve:
    """One metric, by default the ranking one, for the best k entries under each rule."""
    chosen = metric_named(pool.test_set.task, metric or pool.rank_by)
    ranks = _candidates(pool, teams)
    subsets = list(accumulate(1 << rank for rank in ranks))
    named = pool.choose_rules(chosen, rules)
    scorers = scorers_for(pool, chosen, named, share(progress, 0, 0.25))
    scores = {
        name: list(map(defined, chosen.scale.sign * scorers[name].scores(named[name], subsets, report)))
        for name, report in stages(list(named), share(progress, 0.25, 1))
    }
    best_single = pool.scores[pool.best(chosen.name)][chosen.name]
    return Curve(chosen.name, [pool.members[rank] for rank in ranks], best_single, scores)


def _candidates(pool: Pool, teams: Sequence[Hashable] | None) -> list[int]:
    ranks = range(len(pool))
    return first_per_team(ranks, lambda rank: teams[pool.members[rank].position]) if teams else list(ranks)
