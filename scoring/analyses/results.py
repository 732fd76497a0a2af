"""The scores of all entries: in full, with intervals, as precision and recall, and over time."""

from datetime import UTC

import pandas as pd

from scoring.analyses.study import MAX_TESTED, Study
from scoring.analyses.tables import table_of
from scoring.counts import Metric
from scoring.progress import Progress
from scoring.statistics import interval, rank_ranges

WHO = {"team": "Team", "entry": "Entry"}


def results(study: Study) -> pd.DataFrame:
    """Every entry in every metric. Equal scores share a rank."""
    ranks = _ranks(study)
    rows = [
        {"rank": rank, "team": system.team, "entry": system.name, "baseline": system.baseline}
        | study.scores[system]
        for system, rank in zip(study.ranked, ranks, strict=True)
    ]
    metrics = {name: metric.title for name, metric in study.task.metrics.items()}
    teams = ["team"] if any(system.team not in system.name for system in study.systems) else []
    baselines = ", ".join(system.name for system in study.ranked if system.baseline)
    return table_of(
        rows,
        {"rank": "Rank", **WHO, "baseline": "Baseline", **metrics},
        note=f"Ranked by: {study.metric().title}." + (f" Baselines: {baselines}." if baselines else ""),
        printed=["rank", *teams, "entry", *metrics],
        best=list(metrics),
    )


def ranking(study: Study, progress: Progress | None = None) -> pd.DataFrame:
    """The ranking score with its 95% interval, and the ranks that each entry could hold."""
    tested = study.tested
    blocks = next(iter(tested.values())).blocks
    found = rank_ranges({system: study.score(system) for system in tested}, study.p_values(progress), blocks)
    rows = []
    for (system, sums), rank in zip(tested.items(), _ranks(study), strict=False):
        bounds, span = interval(sums), found.ranges[system]
        rows.append(
            {"rank": rank, "entry": system.name, "score": study.score(system)}
            | {"low": bounds.low, "high": bounds.high}
            | {"best_rank": span.best, "worst_rank": span.worst, "like_leader": span.like_leader}
        )
    titles = {"rank": "Rank", "entry": "Entry", "score": study.metric().title, "low": "From", "high": "To"}
    if found.too_few_blocks:
        note = f"With {study.blocks}, there are too few {study.test_set.block_name(study.block)}s to test."
    else:
        titles |= {"best_rank": "Best rank", "worst_rank": "Worst rank", "like_leader": "Like the leader"}
        note = (
            f"Rank ranges follow from paired tests over {study.blocks}, at 0.05 with Holm's correction. "
            "An entry is like the leader where there is no significant difference between them."
        )
    return table_of(rows, titles, note=note + only_the_best(study))


def only_the_best(study: Study) -> str:
    return f" Only the best {MAX_TESTED} entries are compared." if len(study.systems) > MAX_TESTED else ""


def _ranks(study: Study) -> list[int]:
    scores = pd.Series([study.score(system) for system in study.ranked])
    return scores.rank(method="min", ascending=False).astype(int).tolist()


def measures(study: Study) -> dict[str, tuple[Metric, Metric]]:
    """Each precision with its recall, named by what is left of their names, if the gold has such facts."""
    metrics, counts = study.task.metrics, study.gold_counts
    found = {}
    for name, precision in metrics.items():
        recall = metrics.get(name.replace("precision", "recall")) if "precision" in name else None
        if recall and pd.notna(recall.formula(counts.tallies[recall.tally].total())):
            found[name.replace("precision", "").strip("_") or "facts"] = (precision, recall)
    return found


def precision_recall(study: Study, measure: str | None = None) -> pd.DataFrame:
    """A row per entry. `measure` is such as "correction", for correction_precision and correction_recall."""
    pairs = measures(study)
    precision, recall = pairs[measure or next(iter(pairs))]
    rows = [
        {"team": system.team, "entry": system.name}
        | {"precision": study.scores[system][precision.name], "recall": study.scores[system][recall.name]}
        for system in study.ranked
    ]
    note = f"{precision.description} {recall.description}"
    return table_of(rows, {**WHO, "precision": precision.title, "recall": recall.title}, note=note)


def over_time(study: Study) -> pd.DataFrame:
    """Entries as they were received, with the best score so far. Baselines set no record."""
    dated = [(s.received.astimezone(UTC), s) for s in study.ranked if s.received and not s.baseline]
    rows, best = [], 0.0
    for received, system in sorted(dated, key=lambda pair: pair[0]):
        best = max(best, study.score(system))
        rows.append(
            {"received": received, "team": system.team, "entry": system.name}
            | {"score": study.score(system), "best": best}
        )
    titles = {"received": "Received (UTC)", **WHO, "score": study.metric().title, "best": "Best so far"}
    return table_of(rows, titles)
