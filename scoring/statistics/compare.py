"""Comparing files from Python, as `goldboard compare` does."""

from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING, Any

from scoring.blocks import get_noun
from scoring.entries import Entries, read_entries
from scoring.findings import input_error
from scoring.progress import Progress
from scoring.ranking import defined, ordered
from scoring.scales import Scale
from scoring.statistics.blocks import block_sums
from scoring.statistics.choices import metric_named
from scoring.statistics.intervals import Interval, interval
from scoring.statistics.pairs import PairedTest, compare_pairs
from scoring.statistics.randomization import check_shuffles
from scoring.statistics.ranks import ALPHA, RankRange, rank_ranges, shuffles_needed
from scoring.testset import TestSet

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Standing:
    entry: str
    score: float | None
    interval: Interval
    ranks: RankRange | None
    """None for an undefined score, or if no difference could be significant, as `Comparisons.caveat` says."""

    def to_json(self) -> dict[str, Any]:
        return {
            "entry": self.entry,
            "score": self.score,
            **self.interval.to_json(),
            "best_rank": self.ranks and self.ranks.best,
            "worst_rank": self.ranks and self.ranks.worst,
            "like_leader": self.ranks and self.ranks.like_leader,
        }


@dataclass(frozen=True)
class Comparisons:
    metric: str
    block: str
    blocks: int
    seed: int
    entries: list[Standing]
    """Best first."""
    pairs: dict[tuple[str, str], PairedTest]
    """Every pair, with a given before b."""
    caveat: str | None
    test: str
    scale: Scale

    def table(self) -> "pd.DataFrame":
        """A row per pair."""
        import pandas as pd

        return pd.DataFrame(self.to_json()["pairs"])

    def ranking(self) -> "pd.DataFrame":
        """A row per entry, with its interval and rank range."""
        import pandas as pd

        return pd.DataFrame(self.to_json()["entries"]).set_index("entry")

    def to_json(self) -> dict[str, Any]:
        pairs = [{"a": a, "b": b, **test.to_json()} for (a, b), test in self.pairs.items()]
        settings = {
            name: getattr(self, name) for name in ("metric", "block", "blocks", "seed", "caveat", "test")
        }
        return {
            **settings,
            "lower_is_better": self.scale.lower_is_better,
            "entries": [entry.to_json() for entry in self.entries],
            "pairs": pairs,
        }


def compare(
    test_set: TestSet,
    entries: Entries,
    metric: str | None = None,
    *,
    block: str | None = None,
    shuffles: int | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Comparisons:
    """Test every pair of entries. By default there are as many shuffles as their rank ranges need."""
    chosen = metric_named(test_set.task, metric)
    blocks, block = test_set.blocks(block), test_set.block_name(block)
    sums = {
        entry.name: block_sums(test_set.count(entry.labels), chosen, blocks, block)
        for entry in read_entries(test_set, entries)
    }
    if len(sums) < 2:
        raise input_error("", "A comparison needs two entries or more", "Add another.")
    shuffles = shuffles_needed(len(sums)) if shuffles is None else shuffles
    check_shuffles(shuffles, seed)
    pairs = compare_pairs(sums, combinations(sums, 2), shuffles=shuffles, seed=seed, progress=progress)
    order = ordered(sums, lambda name: sums[name].score, lower_is_better=chosen.lower_is_better)
    scores = {name: defined(sums[name].score) for name in order}
    p_values = {pair: test.p_value for pair, test in pairs.items()}
    ranking = rank_ranges(scores, p_values, len(blocks.values), lower_is_better=chosen.lower_is_better)
    caveat = None
    if ranking.too_few_blocks:
        caveat = f"There are too few {get_noun(block)}s to test {len(sums)} entries against each other."
    elif chosen.test == "randomization" and 1 / (1 + shuffles) > ALPHA / (len(sums) - 1):
        caveat = (
            f"There are too few shuffles to rank {len(sums)} entries. Use {shuffles_needed(len(sums)):,}."
        )
    standings = [
        Standing(name, score, interval(sums[name]), None if caveat else ranking.ranges.get(name))
        for name, score in scores.items()
    ]
    return Comparisons(
        chosen.name, block, len(blocks.values), seed, standings, pairs, caveat, chosen.test, chosen.scale
    )
