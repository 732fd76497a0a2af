"""An analysis as the catalogue declares it: what it needs, what it costs, and what it gives away."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from datetime import datetime
from string import Template
from typing import Any, Generic, Literal, NamedTuple, Protocol, TypeVar

import pandas as pd
from plotly.graph_objects import Figure

from scoring.analyses.captions import (
    describe_parts,
)
from scoring.analyses.parameters import Parameter
from scoring.analyses.result import Result
from scoring.analyses.study import Study
from scoring.files import File
from scoring.findings import input_error, quote
from scoring.outside import CUSTOM
from scoring.progress import Progress
from scoring.tasks.presentation import Words

S = TypeVar("S", Study, Sequence[Study])
"""What is analysed: one track, or several."""


class Origin(Protocol):
    """Who sent an entry, and when."""

    @property
    def team(self) -> str: ...
    @property
    def baseline(self) -> bool: ...
    @property
    def received(self) -> datetime | None: ...


class Needs(NamedTuple):
    """The fewest entries, and the fewest teams and dates among those that are no baselines."""

    entries: int = 1
    teams: int = 0
    dates: int = 0

    def shortfall(self, entries: Sequence[Origin]) -> str:
        rivals = [entry for entry in entries if not entry.baseline]
        if len(entries) < self.entries:
            return f"This needs at least {self.entries} entries whose scores you can see."
        if len({entry.team for entry in rivals}) < self.teams:
            return f"This needs entries from at least {self.teams} teams."
        if len({entry.received for entry in rivals if entry.received}) < self.dates:
            return f"This needs entries from at least {self.dates} days."
        return ""


class Reads(NamedTuple):
    """Which entries an analysis reads unless some are chosen, so that no others need be loaded."""

    per_team: bool = False
    most: int | None = None
    record_holders: bool = False
    """Whether it needs the best entry in each metric, besides any that are chosen."""


@dataclass(frozen=True)
class Analysis(Generic[S]):
    """`title` and `caption` may hold a task's `Words`, such as $item or $label."""

    name: str
    title: str
    caption: str
    table: Callable[..., pd.DataFrame]
    figure: Callable[[pd.DataFrame], Figure] | None = None
    suits: Callable[[S], object] = lambda _: True
    """Whether the task and its gold allow it, whatever the entries."""
    parameters: Callable[[S], Sequence[Parameter]] = lambda _: ()
    _: KW_ONLY
    reveals: Literal["scores", "data", "training", "labels", "predictions"] = "labels"
    """The most that it gives away, which settles who may see it: what the scores do, the licensed data,
    counts of the training data, the test labels, or those and every team's predictions."""
    cost: Literal["scores", "items", "pairs", "votes", "search"] = "items"
    """It reads only scores, reads each item, tests all pairs, tries many votes, or searches all subsets."""
    needs: Needs = field(default_factory=Needs)
    reads: Reads = field(default_factory=Reads)
    group: str = "Scores"
    """Its heading in a list of analyses."""
    layout: Literal["table", "verdict", "turns"] = "table"
    leads_to: Literal["", "pair", "items"] = ""
    """What is behind a row, bar or cell: a pair of entries to compare, or items to read."""
    text_columns: tuple[str, ...] = ()
    """The columns that hold the items' text, or parts of it such as slot values."""
    printed: bool = True
    """Whether the table itself is worth reading, or only feeds the figure."""
    each: str | None = None
    """The parameter for each of whose choices a report runs it."""
    in_report: Mapping[str, Any] | None = field(default_factory=dict)
    """The parameters with which a report runs it. With None, reports leave it out."""
    as_entry: Callable[..., File] | None = None
    """From the same arguments as `table`, a file that can be scored like any entry."""

    @property
    def item_level(self) -> bool:
        return self.reveals in ("labels", "predictions")

    @property
    def holds_text(self) -> bool:
        return bool(self.text_columns)

    @property
    def lists_items(self) -> bool:
        return self.layout == "turns" or self.reveals == "predictions"

    @property
    def slow(self) -> bool:
        """It may take many seconds, and reports its progress."""
        return self.cost in ("pairs", "votes", "search")

    def applies(self, subject: S) -> bool:
        lacking = isinstance(subject, Study) and self.needs.shortfall(subject.systems)
        return not lacking and self.fits(subject)

    def fits(self, subject: S) -> bool:
        """A custom track has no labels to look at, and no ensemble has a score from outside."""
        for study in [subject] if isinstance(subject, Study) else subject:
            if self.cost in ("votes", "search") and study.is_outside(study.metric().name):
                return False
            if self.reveals != "scores" and study.task.name == CUSTOM:
                return False
        return bool(self.suits(subject))

    def describe(self, words: Words) -> tuple[str, str]:
        """The title and caption."""
        title, caption = (
            Template(text).safe_substitute(words._asdict()) for text in (self.title, self.caption)
        )
        return title[:1].upper() + title[1:], caption

    def read_arguments(self, subject: S, given: Mapping[str, Any]) -> dict[str, Any]:
        """`given` is as a user typed it: each value, or each of a list, is checked. Blanks are left out."""
        known = {parameter.name: parameter for parameter in self.parameters(subject)}
        arguments = {}
        for name, value in given.items():
            if name not in known:
                hint = f"It takes: {', '.join(known)}." if known else "It takes none."
                raise input_error("", f"The analysis {self.name!r} has no parameter {quote(name)}", hint)
            listed = value if isinstance(value, list | tuple) else [value]
            if values := [str(one) for one in listed if one not in ("", None)]:
                arguments[name] = known[name].read(values)
        return arguments

    def run(
        self,
        subject: S,
        given: Mapping[str, Any] | None = None,
        *,
        text: bool = False,
        progress: Progress | None = None,
    ) -> Result:
        if not self.applies(subject):
            raise input_error(
                "", f"The analysis {self.name!r} does not apply to this task and these entries", ""
            )
        arguments = self.read_arguments(subject, given or {})
        table = self.table(subject, **arguments, **({"progress": progress} if self.slow else {}))
        if not text:
            table = table.drop(columns=list(self.text_columns))
        studies = [subject] if isinstance(subject, Study) else subject
        title, caption = self.describe(studies[0].task.words)
        filters = [study.selection for study in studies] + [
            one.describe(arguments[one.name])
            for one in self.parameters(subject)
            if one.filters and arguments.get(one.name)
        ]
        selection = " ".join(dict.fromkeys(filter(None, filters)))
        title = table.attrs.get("title", title)
        return Result(self, title, caption, table, describe_parts(studies), selection)
