"""The scores of all entries: in full, with intervals, as precision and recall, and over time."""

import math
from datetime import UTC

import pandas as pd

from scoring.analyses.captions import (
    describe_limit,
    describe_metric,
    name_test,
)
from scoring.analyses.study import Study
from scoring.analyses.tables import table_of
from scoring.blocks import get_noun
from scoring.counts import Metric
from scoring.progress import Progress
from scoring.ranking import is_better
from scoring.statistics import interval, rank_ranges

WHO = {"team": "Team", "entry": "Entry"}


def results(study: Study) -> pd.DataFrame:
    """Every entry in every metric. Equal scores share a rank."""
    rows = [
        {"rank": rank, "team": system.team, "entry": system.name, "baseline": system.baseline}
        | {name: study.score(system, name) for name in study.task.metrics}
        for system, rank in study.ranks().items()
    ]
    metrics = {name: metric.title for name, metric in study.task.metrics.items()}
    teams = ["team"] if any(system.team not in system.name for system in study.systems) else []
    baselines = ", ".join(system.name for system in study.ranked if system.baseline)
    note = f"Ranked by: {describe_metric(study.metric())}."
    note += f" Baselines: {baselines}." if baselines else ""
    if any(None in scores.values() for scores in study.scores.values()):
        note += " A dash marks an undefined score."
    table = table_of(
        rows,
        {"rank": "Rank", **WHO, "baseline": "Baseline", **metrics},
        note=note,
        printed=["rank", *teams, "entry", *metrics],
        metrics=study.task.metrics,
        best=list(metrics),
    )
    table["rank"] = table["rank"].astype("Int64")
    return table


def ranking(study: Study, progress: Progress | None = None) -> pd.DataFrame:
    """The ranking score with its 95% interval, and the ranks that each entry could hold."""
    metric, ranks, tested = study.metric(), study.ranks(), study.tested()
    values = {system: study.score(system) for system in tested}
    blocks = len(study.test_set.blocks(study.block).values)
    found = rank_ranges(values, study.p_values(progress), blocks, lower_is_better=metric.lower_is_better)
    rows = []
    for system in tested:
        bounds, span = interval(study.sums(system)), found.ranges[system]
        rows.append(
            {"rank": ranks[system], "entry": system.name, "score": study.score(system)}
            | {"low": bounds.low, "high": bounds.high}
            | {"best_rank": span.best, "worst_rank": span.worst, "like_leader": span.like_leader}
        )
    titles = {
        "rank": "Rank",
        "entry": "Entry",
        "score": describe_metric(metric),
        "low": "From",
        "high": "To",
    }
    if found.too_few_blocks:
        noun = get_noun(study.test_set.block_name(study.block))
        note = f"With {study.blocks}, there are too few {noun}s to test."
    else:
        titles |= {"best_rank": "Best rank", "worst_rank": "Worst rank", "like_leader": "Like the leader"}
        note = (
            f"Rank ranges follow from {name_test(metric)}s over {study.blocks}, at 0.05 with "
            "Holm's correction. An entry is like the leader where there is no significant difference between "
            "them."
        )
    scores = dict.fromkeys(("score", "low", "high"), metric)
    return table_of(rows, titles, note=note + describe_limit(study), metrics=scores)


def measures(study: Study) -> dict[str, tuple[Metric, Metric]]:
    """Each precision with its recall, named by what is left of their names, if the gold has such facts."""
    metrics, counts = study.task.metrics, study.gold_counts
    found = {}
    for name, precision in metrics.items():
        recall = metrics.get(study.task.recall_of(name) or "")
        if recall and pd.notna(recall.formula(counts.tallies[recall.tally].total())):
            found[name.replace("precision", "").strip("_") or "facts"] = (precision, recall)
    return found


def precision_recall(study: Study, measure: str | None = None) -> pd.DataFrame:
    """A row per entry. `measure` is such as "correction", for correction_precision and correction_recall."""
    pairs = measures(study)
    measure = measure or next(iter(pairs))
    precision, recall = pairs[measure]
    rows = [
        {"team": system.team, "entry": system.name}
        | {"precision": study.score(system, precision.name), "recall": study.score(system, recall.name)}
        for system in study.ranked
    ]
    note = f"{precision.description} {recall.description}"
    titles = {**WHO, "precision": precision.title, "recall": recall.title}
    return table_of(
        rows, titles, note=note, title=f"Precision against recall ({measure_titles(study)[measure]})"
    )


def measure_titles(study: Study) -> dict[str, str]:
    return {
        name: " ".join(precision.title.lower().replace("precision", "").strip(" ,").split()) or name
        for name, (precision, _) in measures(study).items()
    }


def over_time(study: Study) -> pd.DataFrame:
    """Entries as they were received, with the best score so far. Baselines set no record."""
    dated = [(s.received.astimezone(UTC), s) for s in study.ranked if s.received and not s.baseline]
    rows, best, metric = [], math.nan, study.metric()
    for received, system in sorted(dated, key=lambda pair: pair[0]):
        if is_better(study.score(system), best, lower_is_better=metric.lower_is_better):
            best = study.score(system)
        rows.append(
            {"received": received, "team": system.team, "entry": system.name}
            | {"score": study.score(system), "best": best}
        )
    titles = {"received": "Received (UTC)", **WHO, "score": describe_metric(metric), "best": "Best so far"}
    return table_of(rows, titles, metrics={"score": metric, "best": metric})
