"""Two analyses that the library offers as commands of their own, in the shape of its catalogue."""

from collections.abc import Sequence

import pandas as pd

from leaderboard.services.analyses.studies import stored
from scoring import ensembles, statistics
from scoring.analyses import CATALOGUE, Analysis, Parameter, Study, parameters
from scoring.analyses.tables import table_of
from scoring.ensembles.vote import vote
from scoring.files import File

RULES = {
    "majority": "Majority: facts that more than half give",
    "union": "Union: facts that any gives",
    "intersection": "Intersection: facts that all give",
}


def comparison(study: Study, a: str, b: str, metric: str | None = None) -> pd.DataFrame:
    sums = [study.sums(study.named(name), metric) for name in (a, b)]
    test = statistics.compare_pair(*sums, shuffles=study.shuffles, seed=study.seed)
    row = {"a": a, "b": b, "metric": study.metric(metric).title, "score_a": test.score_a}
    row |= {"score_b": test.score_b, "difference": test.difference}
    row |= {"low": test.interval.low, "high": test.interval.high, "p_value": test.p_value}
    row |= {"significant": bool(test.p_value <= statistics.ALPHA)}
    row |= {
        "too_few_blocks": statistics.too_few_blocks(test.blocks),
        "block": test.block,
        "blocks": test.blocks,
    }
    titles = {"a": "A", "b": "B", "metric": "Metric", "score_a": "Score of A", "score_b": "Score of B"}
    titles |= {"difference": "A − B", "low": "From", "high": "To", "p_value": "p"}
    rest = {
        "significant": "Significant",
        "too_few_blocks": "Too few blocks",
        "block": "Block",
        "blocks": "Blocks",
    }
    how = f"all {test.shuffles:,} possible shuffles" if test.exact else f"{test.shuffles:,} shuffles"
    return table_of([row], titles | rest, note=f"It swaps {study.blocks}, in {how}.", printed=list(titles))


def ensemble(study: Study, entry: Sequence[str], rule: str) -> pd.DataFrame:
    """Besides its members, the study holds the board's best entry in each metric."""
    ranks = [rank for rank, member in enumerate(study.pool.members) if member.name in entry]
    counts = study.test_set.count(study.pool.vote(rule, ranks))
    versus = ensembles.against_best(study.pool, counts, block=study.block, shuffles=study.shuffles)
    rows = [
        {"metric": name, "title": study.metric(name).title, "ensemble": each.comparison.score_a}
        | {"mark": each.mark, "best_single": each.comparison.score_b, "best": each.best.name}
        | {"difference": each.comparison.difference, "p_value": each.comparison.p_value}
        for name, each in versus.items()
    ]
    titles = {"metric": "Name", "title": "Metric", "ensemble": "Ensemble", "mark": "Mark"}
    titles |= {
        "best_single": "Best single entry",
        "difference": "Difference",
        "p_value": "p",
        "best": "Which",
    }
    return table_of(
        rows,
        titles,
        note=f"The {rule} of {', '.join(entry)}, tested over {study.blocks}.",
        printed=[name for name in titles if name not in ("metric", "mark")],
        marks={"ensemble": "mark"},
    )


def ensemble_file(study: Study, entry: Sequence[str], rule: str) -> File:
    """For the whole test set, so that it can be scored like any entry."""
    members = [
        stored(study.systems[member.position]) for member in study.pool.members if member.name in entry
    ]
    labels = vote(study.task, [member.whole.labels for member in members], ensembles.RULES[rule])
    return members[0].part.gold.whole.write(labels, "ensemble.jsonl")


ADDITIONS: list[Analysis[Study]] = [
    Analysis(
        "comparison",
        "Two entries compared",
        "The difference with its 95% jackknife interval, and the p-value of a paired randomization test, "
        "not corrected for other comparisons.",
        comparison,
        applies=CATALOGUE["null_distribution"].applies,
        parameters=CATALOGUE["null_distribution"].parameters,
    ),
    Analysis(
        "ensemble",
        "An ensemble of chosen entries",
        f"+ and − mark a score above or below that of the best single entry, at p < {ensembles.MARK_ALPHA}.",
        ensemble,
        applies=CATALOGUE["top_k"].applies,
        parameters=parameters.taking(parameters.entries, Parameter("rule", "Rule", "choice", RULES)),
        item_level=True,
    ),
]
