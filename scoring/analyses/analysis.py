"""An analysis as the catalogue describes it, and the result of running it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeVar

import pandas as pd
from plotly.graph_objects import Figure

from scoring import exports
from scoring.findings import input_error, quote, suggestion
from scoring.progress import Progress

S = TypeVar("S")
"""What is analysed: one Study, or a list of them."""

MAX_NUMBER = 1_000_000


@dataclass(frozen=True)
class Parameter:
    """One field of a form. Every parameter may be left out."""

    name: str
    title: str
    kind: Literal["choice", "choices", "number", "flag", "text"]
    choices: Mapping[str, str] = field(default_factory=dict)
    """Titles by value. For text, they are suggestions."""
    low: int = 1
    high: int = MAX_NUMBER

    def read(self, values: Sequence[str]) -> Any:
        last = values[-1]
        if self.kind == "number":
            if not (last.strip().isdecimal() and len(last) < 10 and self.low <= int(last) <= self.high):
                hint = f"Give a whole number from {self.low:,} to {self.high:,}."
                raise input_error("", f"{self.name} cannot be {quote(last)}", hint)
            return int(last)
        if self.kind == "flag":
            if last.lower() not in ("1", "true", "yes", "on", "0", "false", "no", "off"):
                raise input_error("", f"{self.name} cannot be {quote(last)}", "Give yes or no.")
            return last.lower() in ("1", "true", "yes", "on")
        for value in values if self.kind != "text" else ():
            if value not in self.choices:
                raise input_error(
                    "", f"There is no {self.name} {quote(value)}{suggestion(value, self.choices)}", ""
                )
        return list(values) if self.kind == "choices" else last


@dataclass(frozen=True)
class Analysis(Generic[S]):
    name: str
    title: str
    caption: str
    table: Callable[..., pd.DataFrame]
    figure: Callable[[pd.DataFrame], Figure] | None = None
    applies: Callable[[S], object] = lambda _: True
    parameters: Callable[[S], Sequence[Parameter]] = lambda _: ()
    item_level: bool = False
    """It can give away labels, so it is for organizers until they are released."""
    text_columns: tuple[str, ...] = ()
    """The columns that hold utterances, or parts of them such as slot values."""
    printed: bool = True
    """Whether the table itself is worth reading, or only feeds the figure."""
    each: str | None = None
    """The parameter for each of whose choices a report runs it."""
    slow: bool = False
    """It may take many seconds, and reports its progress."""

    @property
    def holds_text(self) -> bool:
        return bool(self.text_columns)

    def run(
        self,
        subject: S,
        given: Mapping[str, Any] | None = None,
        *,
        text: bool = False,
        progress: Progress | None = None,
    ) -> "Result":
        """`given` is as a user typed it: each value, or each of a list, is checked. Blanks are left out."""
        if not self.applies(subject):
            raise input_error(
                "", f"The analysis {self.name!r} does not apply to this task and these entries", ""
            )
        known = {parameter.name: parameter for parameter in self.parameters(subject)}
        arguments = {}
        for name, value in (given or {}).items():
            if name not in known:
                hint = f"It takes: {', '.join(known)}." if known else "It takes none."
                raise input_error("", f"The analysis {self.name!r} has no parameter {quote(name)}", hint)
            listed = value if isinstance(value, list | tuple) else [value]
            if values := [str(one) for one in listed if one not in ("", None)]:
                arguments[name] = known[name].read(values)
        table = self.table(subject, **arguments, **({"progress": progress} if self.slow else {}))
        if not text:
            table = table.drop(columns=list(self.text_columns))
        title = self.title
        if self.each and (choices := known[self.each].choices):
            chosen = arguments.get(self.each) or next(iter(choices))
            title = f"{title} {choices.get(chosen, chosen)}"
        return Result(self, title, table)


@dataclass(frozen=True, eq=False)
class Result:
    analysis: Analysis[Any]
    title: str
    table: pd.DataFrame

    @property
    def caption(self) -> str:
        return f"{self.analysis.caption} {self.table.attrs['note']}".strip()

    def figure(self) -> Figure | None:
        return self.analysis.figure(self.table) if self.analysis.figure and len(self.table) else None

    def csv(self) -> str:
        return exports.csv_text(self.table)

    def columns(self) -> list[exports.PrintedColumn]:
        """The table as pages and LaTeX show it."""
        table, attrs = self.table, self.table.attrs
        return [
            exports.printed_column(
                table[name],
                attrs["titles"][name],
                bold_best=name in attrs["best"],
                marks=table[attrs["marks"][name]] if name in attrs["marks"] else None,
                decimals=2 if name in attrs["means"] else 4,
                groups=attrs["grouped"] and name == attrs["printed"][0],
            )
            for name in attrs["printed"]
            if name in table
        ]

    def latex(self, label: str = "") -> str:
        return exports.latex_table(self.columns(), f"{self.title}. {self.caption}", label)
