"""The best subset of a pool: by trying all of them where that is quick, else by a beam search."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from scoring.counts import Floats, Metric
from scoring.ensembles.oracle.linear_fit import fit_linear
from scoring.ensembles.oracle.recounting import RecountingScorer
from scoring.ensembles.oracle.subsets import Scored, best_of, ranks_in
from scoring.ensembles.pool import Pool
from scoring.ensembles.rules import FactRule, Rule
from scoring.group_means import GroupMean
from scoring.progress import Progress, share, stages

PATIENCE = 6
"""The beam search stops when this many further members have brought no gain."""
EVIDENCE = 50
"""A linear model that fits fewer items than this may fit by chance."""


class Scorer(Protocol):
    """Gives the merits of a pool's ensembles in one metric, under the rules that it was chosen for."""

    entries: int
    exact_up_to: int
    beam: int
    """How many subsets of each size a beam search grows."""

    def scores(self, rule: Any, subsets: Sequence[int], progress: Progress) -> Floats: ...

    def best_of_all(self, rule: Any, progress: Progress) -> Scored: ...

    def sampled(self) -> "Scorer":
        """One that is quick enough to guide a beam search: itself, or the same on a sample of the items."""


class Found(NamedTuple):
    ranks: list[int]
    """Of the members."""
    exact: bool


def search(pool: Pool, metric: Metric, rules: Mapping[str, Rule], progress: Progress) -> dict[str, Found]:
    """The best subset under each rule."""
    scorers, found = scorers_for(pool, metric, rules, share(progress, 0, 0.15)), {}
    for name, report in stages(list(rules), share(progress, 0.15, 1)):
        scorer, rule = scorers[name], rules[name]
        exact = scorer.entries <= scorer.exact_up_to
        best = scorer.best_of_all(rule, report) if exact else beam_search(scorer, rule, report)
        found[name] = Found(ranks_in(best.subset), exact)
    return found


def scorers_for(
    pool: Pool, metric: Metric, rules: Mapping[str, Rule], progress: Progress
) -> dict[str, Scorer]:
    """The quickest scorer for each rule."""
    scorers: dict[str, Scorer] = dict.fromkeys(rules, RecountingScorer(pool, metric))
    on_facts = [name for name, rule in rules.items() if isinstance(rule, FactRule)]
    if on_facts and metric.test == "randomization" and not isinstance(metric, GroupMean):
        scorers |= dict.fromkeys(on_facts, scorer_for(pool, metric, progress))
    return scorers


def scorer_for(pool: Pool, metric: Metric, progress: Progress) -> Scorer:
    """For votes on facts, and a metric of summed counts."""
    # Both import numba, which a vote or a test does not need.
    from scoring.ensembles.oracle.general import GeneralScorer
    from scoring.ensembles.oracle.linear import LinearScorer

    matrix = pool.vote_matrix(share(progress, 0, 0.3))
    linear = fit_linear(pool, matrix, metric, share(progress, 0.3, 0.6))
    if linear and (linear.counted.sum() >= EVIDENCE or len(pool) > GeneralScorer.exact_up_to):
        return LinearScorer(len(pool), matrix, linear, metric)
    return GeneralScorer(pool, matrix, metric, share(progress, 0.6, 1))


def beam_search(scorer: Scorer, rule: Rule, progress: Progress) -> Scored:
    """Grow the best subsets of each size by one. No single entry or top-k ensemble beats the result."""
    guide = scorer.sampled()
    if guide is scorer:
        return _grow(scorer, rule, progress)[0]
    _, finalists = _grow(guide, rule, share(progress, 0, 0.5))
    return best_of(map(Scored, finalists, scorer.scores(rule, finalists, share(progress, 0.5, 1)).tolist()))


def _grow(scorer: Scorer, rule: Rule, progress: Progress) -> tuple[Scored, list[int]]:
    """The best subset found, and all that were promising, with every single entry and top-k ensemble."""
    singles = [1 << rank for rank in range(scorer.entries)]
    top_k = [2 * single - 1 for single in singles]
    subsets = singles + top_k[1:]
    best, promising = Scored(1, -math.inf), set(subsets)
    gained = 0
    for size in range(1, scorer.entries + 1):
        # How many sizes it takes is not known, so each gets a tenth of what is left.
        values = scorer.scores(rule, subsets, share(progress, 1 - 0.9 ** (size - 1), 1 - 0.9**size))
        scored = list(map(Scored, subsets, values.tolist()))
        previous, best = best, best_of([best, *scored])
        gained = size if best != previous else gained
        beam = sorted((s for s in scored if s.subset.bit_count() == size), key=lambda s: -s.value)[
            : scorer.beam
        ]
        promising.update(s.subset for s in (best, *beam))
        if size - gained >= PATIENCE:
            break
        grown = {s.subset | single for s in beam for single in singles if not s.subset & single}
        # The best so far also tries one member more or fewer, as it may be a large top-k ensemble.
        subsets = sorted((grown | {best.subset ^ single for single in singles}) - {0})
    return best, sorted(promising)
