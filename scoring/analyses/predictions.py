"""The analyses that belong to regression, clustering, ranking and generation."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import cast

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from scoring import figures
from scoring.analyses import parameters as p
from scoring.analyses.analysis import Analysis, Reads
from scoring.analyses.fields import by_group
from scoring.analyses.groups import FEW
from scoring.analyses.study import Study
from scoring.analyses.tables import table_of
from scoring.items import MISSING, Column, answered
from scoring.tasks.generation import Generation, texts_of
from scoring.tasks.hits import best_hits, find_hits, score_hits
from scoring.tasks.numbers import to_array
from scoring.tasks.ranking import Ranking

MAX_POINTS = 3_000
MAX_CLUSTERS = 30
DEPTHS = (1, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1_000)
LENGTH_BANDS = 5


def scatter(study: Study, entry: str | None = None) -> pd.DataFrame:
    """A row per answered item or, of very many, per item of a sample."""
    system = study.named_or_best(entry)
    rows = every = np.flatnonzero(answered(system.labels))
    if len(rows) > MAX_POINTS:
        rows = np.sort(np.random.default_rng(study.seed).choice(rows, MAX_POINTS, replace=False))
    points = {
        "item": [study.test_set.items.ids[row] for row in rows.tolist()],
        "gold": to_array(study.test_set.gold)[rows],
        "predicted": to_array(system.labels)[rows],
    }
    note = f"Entry: {system.name}." + f" A sample of {len(rows):,} is shown." * (len(rows) < len(every))
    return table_of(
        pd.DataFrame(points), {"item": "Item", "gold": "Gold", "predicted": "Predicted"}, note=note
    )


def clusters(study: Study, entry: str | None = None) -> pd.DataFrame:
    """A row per filled cell among the largest clusters. Matched clusters come first, in the same order."""
    system = study.named_or_best(entry)
    found = system.labels.map(lambda label: "(none)" if label is MISSING else label)
    items = pd.DataFrame({"gold": list(study.test_set.gold), "predicted": list(found)})
    sizes = {side: items[side].value_counts()[:MAX_CLUSTERS] for side in items.columns}
    shown = items[items["gold"].isin(sizes["gold"].index) & items["predicted"].isin(sizes["predicted"].index)]
    table = pd.crosstab(shown["gold"], shown["predicted"])
    table = table.reindex(index=sizes["gold"].index, columns=sizes["predicted"].index, fill_value=0)
    order = {
        side: list(dict.fromkeys([*sizes[side].index[matched], *sizes[side].index]))
        for side, matched in zip(sizes, linear_sum_assignment(table, maximize=True), strict=True)
    }
    rows = [
        {"gold": gold, "predicted": given, "items": size, "share": size / sizes["gold"][gold]}
        for gold in order["gold"]
        for given, size in table.loc[gold, order["predicted"]].items()
        if size
    ]
    titles = {"gold": "Gold cluster", "predicted": "Entry's cluster", "items": "Items", "share": "Share"}
    limit = f" Only the {MAX_CLUSTERS} largest of each side are shown." * (len(shown) < len(items))
    return table_of(rows, titles, note=f"Entry: {system.name}.{limit}", order=order)


def recall_by_depth(study: Study, entry: Sequence[str] = ()) -> pd.DataFrame:
    gold, systems = study.test_set.gold, study.chosen(entry, study.best_of_teams[:FEW])
    best, lowest = best_hits(gold), cast(Ranking, study.test_set.task).lowest_grade
    longest = max(len(label) for system in systems for label in system.labels.values)
    depths = DEPTHS[: max(5, bisect_left(DEPTHS, longest) + 1)]
    rows = [
        {
            "entry": system.name,
            "depth": depth,
            "recall": score_hits(hits, best, "recall", depth, lowest).mean(),
        }
        for system in systems
        for hits in [find_hits(gold, system.labels)]
        for depth in depths
    ]
    return table_of(rows, {"entry": "Entry", "depth": "Documents read (k)", "recall": "Recall at k"})


def by_length(study: Study, entry: Sequence[str] = (), metric: str | None = None) -> pd.DataFrame:
    """In bands that have about as many items each."""
    script = cast(Generation, study.task).script
    lengths = np.array(list(study.test_set.gold.map(lambda label: len(script.words(texts_of(label)[0])))))
    tops = np.unique(np.quantile(lengths, np.linspace(0, 1, LENGTH_BANDS + 1)[1:], method="lower"))
    names = [
        f"{low}–{top}" if low < top else str(top)
        for low, top in zip([lengths.min(), *tops[:-1] + 1], tops, strict=True)
    ]
    bands = Column(np.searchsorted(tops, lengths), names)
    return by_group(study, bands, "Words in the reference", entry, metric, range(len(names)))


_ONE, _FEW = p.taking(p.entry("entry", "Entry")), Reads(per_team=True, most=FEW)

SCATTER = Analysis[Study](
    "scatter",
    "Predictions against the gold",
    "A point per item. Right predictions lie on the line.",
    scatter,
    figures.scatter,
    parameters=_ONE,
    reveals="predictions",
    reads=Reads(most=1),
    group="Errors",
    printed=False,
)
CLUSTERS = Analysis[Study](
    "clusters",
    "Clusters against the gold",
    "Where the items of each gold cluster went. Clusters that match stand on the diagonal.",
    clusters,
    figures.clusters,
    parameters=_ONE,
    reads=Reads(most=1),
    group="Errors",
    printed=False,
)
RECALL = Analysis[Study](
    "recall_by_depth",
    "Recall by depth",
    "The mean share of a query's relevant documents that are among the first k.",
    recall_by_depth,
    figures.recall_by_depth,
    parameters=p.taking(p.entries),
    reads=_FEW,
    printed=False,
)
LENGTHS = Analysis[Study](
    "by_length",
    "Scores by length",
    "Items are grouped by the length of their first reference.",
    by_length,
    figures.by_position,
    parameters=p.taking(p.entries, p.metric),
    reads=_FEW,
    printed=False,
)
