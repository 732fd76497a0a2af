"""What an analysis says about its table. It travels in `DataFrame.attrs`, and is plain JSON."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from scoring.counts import Metric
from scoring.csv_writing import format_csv


def table_of(
    rows: Iterable[Mapping[str, Any]] | pd.DataFrame,
    titles: Mapping[str, str],
    *,
    note: str = "",
    printed: Sequence[str] | None = None,
    metrics: Mapping[str, Metric] | None = None,
    best: Sequence[str] = (),
    marks: Mapping[str, str] | None = None,
    means: Sequence[str] = (),
    grouped: bool = False,
    **more: Any,
) -> pd.DataFrame:
    """`titles` lists the columns. `note` ends the caption: which entries, metric or limits were used.

    `metrics` gives the metric of each column of scores, for its direction, bounds and decimals. In print,
    only the `printed` columns appear, the best value of each of `best` is bold, and `marks` names the column
    that holds each score's + or −. `means` are no scores, so they get two decimals. If `grouped`, the first
    column shows no repeats. Among `more`, `title` replaces the analysis's, and `link` goes into every link.
    """
    if isinstance(rows, pd.DataFrame):
        table = rows[list(titles)].reset_index(drop=True)
    else:
        table = pd.DataFrame(list(rows), columns=list(titles))
    table.attrs = {
        "titles": dict(titles),
        "note": note,
        "printed": list(titles if printed is None else printed),
        "best": list(best),
        "marks": dict(marks or {}),
        "scales": {name: {"decimals": 2} for name in means}
        | {name: metric.scale.to_json() for name, metric in (metrics or {}).items()},
        "grouped": grouped,
    }
    table.attrs.update(more.items())
    return table


def title_of(name: str) -> str:
    """For what has no title of its own, such as a field of the gold."""
    return name[:1].upper() + name[1:].replace("_", " ")


def list_rows(table: pd.DataFrame) -> list[list[Any]]:
    """As plain Python values, with None for what is missing."""
    cells = table.to_numpy(object, copy=True)
    cells[pd.isna(cells)] = None
    return [[cell.item() if isinstance(cell, np.generic) else cell for cell in row] for row in cells.tolist()]


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    return [dict(zip(table.columns, row, strict=True)) for row in list_rows(table)]


def csv_text(table: pd.DataFrame) -> str:
    return format_csv(table.columns, list_rows(table))
