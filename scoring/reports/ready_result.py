"""A table that was made elsewhere, in the form in which a report takes an analysis's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from scoring import exports
from scoring.analyses import Analysis, Result
from scoring.analyses.tables import csv_text, table_of


@dataclass(frozen=True, eq=False)
class ReadyResult(Result):
    printed: Sequence[exports.PrintedColumn]

    @classmethod
    def of(
        cls,
        name: str,
        title: str,
        caption: str,
        headings: Sequence[str],
        rows: Sequence[Sequence[Any]],
        printed: Sequence[exports.PrintedColumn],
    ) -> "ReadyResult":
        table = table_of(
            pd.DataFrame(list(rows), columns=list(headings), dtype=object), {h: h for h in headings}
        )
        return cls(Analysis(name, title, caption, lambda _: table), title, caption, table, "", "", printed)

    @property
    def caption(self) -> str:
        return f"{self.explanation} {self.table.attrs['note']}".strip()

    def csv(self) -> str:
        return csv_text(self.table)

    def columns(self) -> list[exports.PrintedColumn]:
        return [replace(column, cells=column.cells[: len(self.table)]) for column in self.printed]
