"""What voting gains: ensembles of chosen entries, of the best k, and the best of all subsets."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from scoring import ensembles
from scoring.analyses.captions import (
    name_test,
)
from scoring.analyses.study import Study, System
from scoring.analyses.tables import table_of
from scoring.ensembles import MARK_ALPHA, PoolEntry
from scoring.ensembles.vote import vote
from scoring.files import File
from scoring.progress import Progress, stages
from scoring.ranking import ordered

RULE_TITLES = {
    "majority": "Majority: facts that more than half give",
    "union": "Union: facts that any gives",
    "intersection": "Intersection: facts that all give",
    "plurality": "Plurality: the answer with the most votes",
}
VOTERS = 3
ORACLE_METRICS = 4
MANY = 25
"""With more entries than this a search is slow, so by default only the ranking metric gets one."""


def ensemble(study: Study, entry: Sequence[str] = (), rule: str = "") -> pd.DataFrame:
    """A row per metric: the vote of these entries, against the best single entry of the study."""
    voters, rule = _voters(study, entry), rule or ensembles.default_rule(study.task)
    counts = study.test_set.count(study.pool.vote(rule, list(voters)))
    versus = ensembles.against_best(
        study.pool, counts, block=study.block, shuffles=study.shuffles, seed=study.seed
    )
    rows = [
        {"metric": name, "title": study.metric(name).title, "ensemble": each.comparison.score_a}
        | {"mark": each.mark, "best_single": each.comparison.score_b, "best": each.best.name}
        | {"difference": each.comparison.difference, "p_value": each.comparison.p_value}
        for name, each in versus.items()
        if not study.is_outside(name)
    ]
    titles = {"metric": "Name", "title": "Metric", "ensemble": "Ensemble", "mark": "Mark"}
    titles |= {
        "best_single": "Best single entry",
        "difference": "Difference",
        "p_value": "p",
        "best": "Which",
    }
    names = ", ".join(system.name for system in voters.values())
    return table_of(
        rows,
        titles,
        note=f"The {rule} of {names}, by a {name_test(study.metric())} over {study.blocks}.",
        printed=[name for name in titles if name not in ("metric", "mark")],
        marks={"ensemble": "mark"},
    )


def ensemble_file(study: Study, entry: Sequence[str] = (), rule: str = "") -> File:
    test_set, labels = study.unsplit(list(_voters(study, entry).values()))
    chosen = ensembles.rules_of(study.task)[rule or ensembles.default_rule(study.task)]
    return test_set.write(vote(study.task, labels, chosen), "ensemble.jsonl")


def _voters(study: Study, names: Sequence[str]) -> dict[int, System]:
    """By their place in the pool."""
    chosen = study.chosen(names, list(dict.fromkeys([*study.best_of_teams, *study.ranked]))[:VOTERS])
    systems = (study.systems[member.position] for member in study.pool.members)
    return {place: system for place, system in enumerate(systems) if system in chosen}


def top_k(study: Study, per_team: bool = False, progress: Progress | None = None) -> pd.DataFrame:
    """The best single entry, then the best 3, 5, 10 and all by each rule. It tests what it prints."""
    main = study.main_metrics
    found = ensembles.top_k_table(
        study.pool,
        teams=_teams(study, per_team),
        metrics=main,
        block=study.block,
        shuffles=study.shuffles,
        seed=study.seed,
        progress=progress,
    )
    rows: list[dict[str, Any]] = [{"ensemble": "Best single entry", "k": 1, **found.best_single}]
    for row in found.rows:
        size = f"All {row.k}" if row.k == found.rows[-1].k else f"Top {row.k}"
        rows.append(
            {"ensemble": f"{size}: {row.rule}", "k": row.k, "rule": row.rule, **row.metrics}
            | {f"{name}_mark": versus.mark for name, versus in row.versus.items()}
            | {f"{name}_p_value": versus.comparison.p_value for name, versus in row.versus.items()}
            | {"members": _names(study, row.members)}
        )
    titles = {"ensemble": "Ensemble", "k": "k", "rule": "Rule"}
    for name, metric in study.task.metrics.items():
        titles[name] = metric.title
        titles |= {f"{name}_mark": "Mark", f"{name}_p_value": "p"} if name in main else {}
    return table_of(
        rows,
        titles | {"members": "Members"},
        note=f"Members are ranked by: {study.metric().title}. {found.caption}",
        printed=["ensemble", *main],
        metrics=study.task.metrics,
        best=main,
        marks={name: f"{name}_mark" for name in main},
    )


def score_against_k(
    study: Study, metric: str | None = None, per_team: bool = False, progress: Progress | None = None
) -> pd.DataFrame:
    """One metric for the ensemble of the best k entries, for every k and rule."""
    curve = ensembles.score_against_k(study.pool, metric, teams=_teams(study, per_team), progress=progress)
    rows = [
        {"rule": rule, "k": k, "score": score, "best_single": curve.best_single}
        for rule, scores in curve.scores.items()
        for k, score in enumerate(scores, 1)
    ]
    titles = {"rule": "Rule", "k": "Entries combined (k)", "score": study.metric(metric).title}
    return table_of(
        rows, titles | {"best_single": "Best single entry"}, metrics={"score": study.metric(metric)}
    )


def oracle(study: Study, metric: Sequence[str] = (), progress: Progress | None = None) -> pd.DataFrame:
    """For each metric and rule the best subset, with its held-out estimate."""
    main = study.main_metrics
    default = main[: ORACLE_METRICS if len(study.systems) <= MANY else 1]
    targets = ([metric] if isinstance(metric, str) else list(metric)) or default
    rows = []
    for target, report in stages(targets, progress):
        oracles = ensembles.find_oracles(
            study.pool, target, block=study.block, shuffles=study.shuffles, seed=study.seed, progress=report
        )
        lower = study.metric(target).lower_is_better
        for found in ordered(oracles, lambda found: found.value, lower_is_better=lower):
            row = {"metric": target, "best_in": study.metric(target).title, "rule": found.rule}
            row |= {"members": _names(study, found.members)}
            estimate = found.held_out and {
                "held_out": found.held_out.value,
                "held_out_single": found.held_out.best_single,
                "held_out_mark": found.held_out.mark,
                "held_out_p_value": found.held_out.comparison.p_value,
            }
            rows.append(
                {**row, "value": found.value, "exact": found.exact, **found.metrics, **(estimate or {})}
            )
    titles = {"metric": "Metric", "best_in": "Best in", "rule": "Rule", "members": "Members"}
    titles |= {"value": "Value", "exact": "Exact"} | {n: one.title for n, one in study.task.metrics.items()}
    titles |= {"held_out": "Held out: ensemble", "held_out_single": "Held out: best entry"}
    titles |= {"held_out_mark": "Mark", "held_out_p_value": "p"}
    note = f"+ and − mark a held-out score better or worse than the best entry's, at p < {MARK_ALPHA}."
    if not all(row["exact"] for row in rows):
        note += " With so many entries the search is not exhaustive, and some subset may score higher."
    scores = list(dict.fromkeys([*targets, *main[:ORACLE_METRICS]]))
    return table_of(
        rows,
        titles,
        note=note,
        printed=["best_in", "rule", "members", *scores, "held_out", "held_out_single"],
        metrics=study.task.metrics,
        best=scores,
        grouped=True,
        marks={"held_out": "held_out_mark"},
    )


def _teams(study: Study, per_team: bool) -> list[str] | None:
    return [system.team for system in study.systems] if per_team else None


def _names(study: Study, members: Sequence[PoolEntry]) -> str:
    return " + ".join(study.systems[member.position].name for member in members)
