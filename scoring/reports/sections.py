"""Which analyses go into a report, and under which file names."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pandas as pd
from plotly.graph_objects import Figure

from scoring.analyses import OVERVIEWS, Analysis, Result, Study, analyses_of
from scoring.figures.bars import MAX_ROWS
from scoring.findings import input_error, quote
from scoring.progress import Progress, share

PRINTED_ROWS = 400
PRINTED_ITEMS = 30
"""Lists of items are for reading in a spreadsheet, so print only gives a taste."""
PAGE_HEIGHT = 1100
"""In pixels. A taller figure would shrink on a page until hard to read."""
WEIGHTS = {"search": 40, "pairs": 5, "votes": 4}
"""Roughly how much longer than the others these costs are, to pace the progress."""


@dataclass(frozen=True, eq=False)
class SectionPart:
    """One table or figure. `path` has no extension."""

    path: str
    result: Result

    @cached_property
    def figure(self) -> Figure | None:
        return self.result.figure()

    @cached_property
    def drawn(self) -> Result:
        """For a page of print, where a tall figure has room only for its first rows or largest samples."""
        if (
            not self.figure
            or self.figure.layout.height <= PAGE_HEIGHT
            or self.figure.data[0].type == "heatmap"
        ):
            return self.result
        table = self.result.table
        sampled = "support" in table
        ordered = table.sort_values("support", ascending=False, kind="stable") if sampled else table
        name = "entry" if "entry" in table and not sampled else table.columns[0]
        names = ordered[name].unique()
        kept = names[: max(1, min(len(names), MAX_ROWS) * PAGE_HEIGHT // self.figure.layout.height)]
        which = f"{len(kept)} largest of {len(names):,} samples" if sampled else f"first {len(kept)} rows"
        return self._cut(table[table[name].isin(kept)], f"The figure shows the {which}.")

    @cached_property
    def printed(self) -> Result | None:
        table, analysis = self.result.table, self.result.analysis
        limit = PRINTED_ITEMS if analysis.holds_text else PRINTED_ROWS
        if not analysis.printed:
            return None
        if len(table) <= limit:
            return self.result
        return self._cut(
            table.head(limit), f"These are the first {limit} of the {len(table):,} rows in the CSV file."
        )

    def _cut(self, rows: pd.DataFrame, note: str) -> Result:
        rows.attrs["note"] = f"{rows.attrs['note']} {note}".strip()
        return replace(self.result, table=rows)


@dataclass(frozen=True, eq=False)
class Section:
    title: str
    folder: str
    study: Study | None
    """None for the tables of all tracks."""
    parts: list[SectionPart] = field(default_factory=list)


def sections(
    studies: Sequence[Study], *, text: bool, skip: Collection[str], progress: Progress | None
) -> list[Section]:
    """Run whatever applies. A table with no rows is left out."""
    known = [*dict.fromkeys(name for study in studies for name in analyses_of(study.task)), *OVERVIEWS]
    for name in skip:
        if name not in known:
            hint = f"Choose from: {', '.join(known)}."
            raise input_error("", f"There is no analysis {quote(name)}", hint)
    taken = set[str]()
    found = [Section("All tracks", _unique("all-tracks", taken), None)]
    found += [Section(study.track, _unique(_slug(study.track) or "track", taken), study) for study in studies]
    jobs: list[tuple[Section, Analysis[Any], dict[str, Any]]] = [
        (section, analysis, given)
        for section in found
        for analysis in (analyses_of(section.study.task) if section.study else OVERVIEWS).values()
        if analysis.name not in skip and (text or not analysis.lists_items)
        for given in _runs(analysis, section.study or studies)
    ]
    done, total = 0, sum(WEIGHTS.get(analysis.cost, 1) for _, analysis, _ in jobs)
    for section, analysis, given in jobs:
        start, done = done, done + WEIGHTS.get(analysis.cost, 1)
        report = share(progress, start / total, done / total)
        result = analysis.run(section.study or studies, given, text=text, progress=report)
        name = "-".join(filter(None, [analysis.name, _slug(given.get(analysis.each or "", ""))]))
        if len(result.table):
            section.parts.append(SectionPart(_unique(f"{section.folder}/{name}", taken), result))
        report(1)
    return [section for section in found if section.parts or section.study]


def _runs(analysis: Analysis[Any], subject: Study | Sequence[Study]) -> Iterator[dict[str, Any]]:
    if analysis.in_report is None or not analysis.applies(subject):
        return
    if analysis.group == "Differences" and isinstance(subject, Study) and not subject.is_testable:
        return
    if not analysis.each:
        yield dict(analysis.in_report)
        return
    choices = next(one.choices for one in analysis.parameters(subject) if one.name == analysis.each)
    yield from ({**analysis.in_report, analysis.each: choice} for choice in choices)


def _slug(text: str) -> str:
    """Safe as a file name, in a URL and in LaTeX."""
    return re.sub(r"[^a-z0-9_]+", "-", text.lower())[:60].strip("-_")


def _unique(name: str, taken: set[str]) -> str:
    unique, number = name, 1
    while unique in taken:
        number += 1
        unique = f"{name}-{number}"
    taken.add(unique)
    return unique
