"""Combining files from Python, as `goldboard ensemble` and `goldboard oracle` do."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

from scoring.ensembles.oracle.best_subset import Oracle, find_oracles
from scoring.ensembles.oracle.held_out import HeldOut
from scoring.ensembles.pool import Pool, PoolEntry
from scoring.ensembles.rules import default_rule
from scoring.ensembles.significance import BestEntryTest, against_best
from scoring.ensembles.top_k import TopK, top_k_table
from scoring.entries import Entries, read_entries
from scoring.files import File
from scoring.items import Labels
from scoring.progress import Progress
from scoring.ranking import defined
from scoring.statistics import SHUFFLES
from scoring.testset import TestSet

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Ensemble:
    rule: str
    members: list[PoolEntry]
    """Best first."""
    metrics: Mapping[str, float | None]
    versus: dict[str, BestEntryTest]
    test_set: TestSet = field(repr=False)
    labels: Labels = field(repr=False)

    def file(self, name: str = "ensemble.jsonl") -> File:
        """The ensemble as an entry, in JSON Lines."""
        return self.test_set.write(self.labels, name)

    def table(self) -> "pd.DataFrame":
        """A row per metric, against the best single entry in it."""
        import pandas as pd

        return pd.DataFrame(self.to_json()["against_best"]).set_index("metric")

    def to_json(self) -> dict[str, Any]:
        against = [
            {
                "metric": name,
                "ensemble": self.metrics[name],
                "best_single": defined(versus.comparison.score_b),
                "entry": versus.best.name,
                "difference": defined(versus.comparison.difference),
                "p_value": defined(versus.comparison.p_value),
                "mark": versus.mark,
            }
            for name, versus in self.versus.items()
        ]
        members = _names(self.members)
        return {"rule": self.rule, "members": members, "metrics": self.metrics, "against_best": against}


class Oracles(list[Oracle]):
    """One oracle per rule."""

    def table(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.json_normalize(self.to_json()).set_index("rule")

    def to_json(self) -> list[dict[str, Any]]:
        return [
            asdict(row)
            | {
                "value": defined(row.value),
                "members": _names(row.members),
                "held_out": row.held_out and _flat(row.held_out),
            }
            for row in self
        ]


def ensemble(
    test_set: TestSet,
    entries: Entries,
    rule: str | None = None,
    *,
    rank_by: str | None = None,
    block: str | None = None,
    shuffles: int = SHUFFLES,
    seed: int = 0,
) -> Ensemble:
    """Combine all the entries, by default by the task's first rule or by majority. `rank_by` breaks ties."""
    rule = rule or default_rule(test_set.task)
    pool = _pool(test_set, entries, rank_by)
    labels = pool.vote(rule)
    counts = test_set.count(labels)
    versus = against_best(pool, counts, block=block, shuffles=shuffles, seed=seed)
    return Ensemble(rule, pool.members, test_set.metrics(counts), versus, test_set, labels)


def top_k(
    test_set: TestSet,
    entries: Entries,
    rule: str | None = None,
    *,
    rank_by: str | None = None,
    block: str | None = None,
    shuffles: int = SHUFFLES,
    seed: int = 0,
    progress: Progress | None = None,
) -> TopK:
    """Ensembles of the best 3, 5, 10 and all entries by `rank_by`, under one rule or under each."""
    pool = _pool(test_set, entries, rank_by)
    return top_k_table(
        pool, rules=[rule] if rule else None, block=block, shuffles=shuffles, seed=seed, progress=progress
    )


def oracle(
    test_set: TestSet,
    entries: Entries,
    metric: str | None = None,
    rule: str | None = None,
    *,
    rank_by: str | None = None,
    held_out: bool = True,
    block: str | None = None,
    shuffles: int = SHUFFLES,
    seed: int = 0,
    progress: Progress | None = None,
) -> Oracles:
    """The subset of the entries with the best `metric`, under one rule or under each."""
    pool, rules = _pool(test_set, entries, rank_by), [rule] if rule else None
    return Oracles(
        find_oracles(
            pool,
            metric,
            rules,
            held_out=held_out,
            block=block,
            shuffles=shuffles,
            seed=seed,
            progress=progress,
        )
    )


def _pool(test_set: TestSet, entries: Entries, rank_by: str | None) -> Pool:
    return Pool(test_set, list(read_entries(test_set, entries)), rank_by)


def _names(members: list[PoolEntry]) -> list[str]:
    return [member.name for member in members]


def _flat(held_out: HeldOut) -> dict[str, Any]:
    test = held_out.comparison
    return {
        "value": held_out.value,
        "best_single": held_out.best_single,
        **test.to_json(),
        "mark": held_out.mark,
        "block": test.block,
        "blocks": test.blocks,
        "members": [_names(choice.members) for choice in held_out.choices],
    }
