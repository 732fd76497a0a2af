"""Several tracks in one table."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from scoring.analyses.results import WHO
from scoring.analyses.study import Study
from scoring.analyses.tables import table_of, title_of


def side_by_side(studies: Sequence[Study]) -> pd.DataFrame:
    """Each team's best score and rank in each track, numbered from 1, and the mean of those ranks.

    Teams that entered more tracks come first, since a mean over fewer is easier to keep low.
    """
    columns: dict[str, pd.Series] = {}
    titles = {"team": "Team"}
    for number, study in enumerate(studies, 1):
        scores = pd.Series({system.team: study.score(system) for system in study.best_of_teams})
        columns[f"score_{number}"] = scores
        columns[f"rank_{number}"] = scores.rank(method="min", ascending=False).astype("Int64")
        titles[f"score_{number}"] = f"{study.track}: {study.metric().title}"
        titles[f"rank_{number}"] = f"{study.track}: rank"
    table = pd.DataFrame(columns).rename_axis("team").reset_index()
    ranks = table.filter(like="rank_")
    table = table.assign(tracks=ranks.count(axis=1), mean_rank=ranks.astype(float).mean(axis=1))
    return table_of(
        table.sort_values(["tracks", "mean_rank", "team"], ascending=[False, True, True]),
        titles | {"tracks": "Tracks", "mean_rank": "Mean rank"},
        best=[name for name in titles if name.startswith("score_")],
    )


def tasks_with_roles(studies: Sequence[Study]) -> dict[str, str]:
    return {study.task.name: study.task.title for study in studies if study.task.options.role}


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
    return table_of(rows, {"role": "Role", "track": "Track", **WHO, **metrics}, printed=printed, grouped=True)
