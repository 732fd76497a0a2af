"""Several tracks in one table."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd

from scoring.analyses.analysis import Analysis, Reads
from scoring.analyses.parameters import Parameter
from scoring.analyses.scores import WHO
from scoring.analyses.study import Study
from scoring.analyses.tables import table_of, title_of
from scoring.items import occurrences
from scoring.ranking import ranks


def side_by_side(studies: Sequence[Study]) -> pd.DataFrame:
    """Each team's best score and rank in each track, in the order of the mean of those ranks.

    It ranks nobody, since teams may have entered different tracks. An overall ranking does.
    """
    columns: dict[str, pd.Series] = {}
    titles, metrics, ranked = {"team": "Team"}, {}, []
    for study, (track, number) in zip(studies, occurrences(study.track for study in studies), strict=True):
        track += f" ({number})" * (number > 1)
        score, rank = f"{track}: {study.metric().name}", f"{track}: rank"
        columns[score] = pd.Series({system.team: study.score(system) for system in study.best_of_teams})
        places = ranks(columns[score].tolist(), lower_is_better=study.metric().lower_is_better)
        columns[rank] = pd.Series(places, columns[score].index, "Int64")
        titles |= {score: f"{track}: {study.metric().title}", rank: "Rank"}
        metrics[score] = study.metric()
        ranked.append(rank)
    table = pd.DataFrame(columns).rename_axis("team").reset_index()
    table = table.assign(
        tracks=table[ranked].count(axis=1), mean_rank=table[ranked].astype(float).mean(axis=1)
    )
    table = table.sort_values(["mean_rank", "tracks", "team"], ascending=[True, False, True])
    return table_of(
        table,
        titles | {"tracks": "Tracks", "mean_rank": "Mean rank"},
        metrics=metrics,
        best=list(metrics),
        means=["mean_rank"],
    )


def tasks_with_roles(studies: Sequence[Study]) -> dict[str, str]:
    """The titles of the tasks that have tracks for more than one role."""
    roles = {(study.task.name, study.task.title, study.task.options.role) for study in studies}
    found = Counter((name, title) for name, title, role in roles if role)
    return {name: title for (name, title), count in sorted(found.items()) if count > 1}


def by_role(studies: Sequence[Study], task: str | None = None) -> pd.DataFrame:
    """The entries of one task's tracks, role by role."""
    task = task or next(iter(tasks_with_roles(studies)))
    tracks = [study for study in studies if study.task.name == task and study.task.options.role]
    rows: list[dict[str, Any]] = [
        {"role": title_of(study.task.options.role or ""), "track": study.track}
        | {"team": system.team, "entry": system.name, **study.scores[system]}
        for study in tracks
        for system in study.ranked
    ]
    metrics = {name: metric.title for study in tracks for name, metric in study.task.metrics.items()}
    roles_repeat = len({study.task.options.role for study in tracks}) < len(tracks)
    printed = ["role", *(["track"] if roles_repeat else []), "entry", *metrics]
    return table_of(
        rows,
        {"role": "Role", "track": "Track", **WHO, **metrics},
        printed=printed,
        metrics=tracks[0].task.metrics,
        grouped=True,
        title=f"Results by role ({tracks[0].task.title})",
    )


_overview = partial(Analysis[Sequence[Study]], group="All tracks", reveals="scores", cost="scores")
_OVERVIEWS: list[Analysis[Sequence[Study]]] = [
    _overview(
        "tracks",
        "All tracks side by side",
        "Each team's best score and rank. The mean rank is over the tracks that the team entered.",
        side_by_side,
        suits=lambda studies: len(studies) > 1,
        reads=Reads(per_team=True),
    ),
    _overview(
        "by_role",
        "Results by role",
        "",
        by_role,
        suits=tasks_with_roles,
        parameters=lambda studies: [Parameter("task", "Task", "choice", tasks_with_roles(studies))],
        each="task",
    ),
]
OVERVIEWS = {analysis.name: analysis for analysis in _OVERVIEWS}
"""The analyses of several tracks, which take a list of studies."""
