"""The jobs. Whoever placed an order has decided what its readers may see."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from leaderboard.services.analyses import answers, ledger, showing
from leaderboard.services.analyses.additions import ADDITIONS, ensemble_file
from leaderboard.services.analyses.menus import Field, Offer
from leaderboard.services.analyses.orders import ENTRY_PARAMETERS, Order
from leaderboard.services.analyses.studies import study
from leaderboard.services.jobs.handlers import handles
from leaderboard.services.jobs.kinds import (
    AnalysisJob,
    BuildReport,
    ListAnalyses,
    RunAnalysis,
    RunLongAnalysis,
)
from leaderboard.services.jobs.worker import Claim
from scoring import reports
from scoring.analyses import CATALOGUE, OVERVIEWS, Analysis, Result

ANALYSES = {each.name: each for each in ADDITIONS} | CATALOGUE
TITLES = {"breakdown": "Scores by group", "by_field": "Scores by any field of the gold"}
"""For those whose own title is only complete with a parameter."""
PAGE_PARAMETERS = ("phase", "part")
"""A field of the gold with such a name is no filter, since every page's address uses it."""
TESTED_BY_THE_BOARD = ("ranking", "all_pairs")
"""Slow in the library, but not here, where the p-values are stored."""
SHOWN_ROWS = 300


@handles(ListAnalyses)
def menu(claim: Claim, spec: AnalysisJob) -> None:
    own, *tracks = msgspec.convert(spec.order, Order).subjects
    by_size = {size: study(own, size) for size in (1, 2, 3)}
    offers = []
    for analysis in ANALYSES.values():
        if size := next((size for size, each in by_size.items() if analysis.applies(each)), None):
            offers.append(_offer(analysis, by_size[size], size))
    studies = list(map(study, tracks))
    offers += [_offer(analysis, studies, 0) for analysis in OVERVIEWS.values() if analysis.applies(studies)]
    _finish(claim, "menu.zip", {answers.DATA: msgspec.json.encode(offers)})


def _offer(analysis: Analysis[Any], subject: object, fewest_entries: int) -> Offer:
    fields = [
        Field(p.name, p.title, p.kind, {} if p.name in ENTRY_PARAMETERS else dict(p.choices), p.low, p.high)
        for p in analysis.parameters(subject)
        if p.name not in PAGE_PARAMETERS
    ]
    return Offer(
        name=analysis.name,
        title=TITLES.get(analysis.name, analysis.title),
        caption=analysis.caption,
        fields=fields,
        item_level=analysis.item_level,
        holds_text=analysis.holds_text,
        slow=analysis.slow and analysis.name not in TESTED_BY_THE_BOARD,
        overview=analysis.name in OVERVIEWS,
        fewest_entries=fewest_entries,
    )


@handles(RunAnalysis, RunLongAnalysis)
def analyse(claim: Claim, spec: AnalysisJob) -> None:
    wanted = msgspec.convert(spec.order, Order)
    studies = list(map(study, wanted.subjects))
    if wanted.name in OVERVIEWS:
        result = OVERVIEWS[wanted.name].run(studies, wanted.given)
    else:
        result = ANALYSES[wanted.name].run(studies[0], wanted.given, text=True, progress=claim.progress)
    attrs, rows = result.table.attrs, showing.records(result.table)
    paging: dict[str, int] = {name: attrs[name] for name in ("matches", "page", "pages") if name in attrs}
    data = answers.Data(result.title, result.caption, attrs["titles"], rows, paging)
    files = {
        answers.SHOWN: msgspec.json.encode(_shown(wanted, result, rows)),
        answers.DATA: msgspec.json.encode(data, enc_hook=_plain),
        "csv": result.csv().encode("utf-8-sig"),
        "tex": result.latex().encode(),
    }
    if wanted.name == "ensemble":
        files[answers.ENSEMBLE] = ensemble_file(
            studies[0], wanted.given["entry"], wanted.given["rule"][0]
        ).data
    _finish(claim, f"{wanted.name}.zip", files)


def _plain(value: Any) -> Any:
    """A time of pandas, or a number of NumPy."""
    return value.isoformat() if hasattr(value, "isoformat") else value.item()


def _shown(order: Order, result: Result, rows: Sequence[Mapping[str, Any]]) -> answers.Shown:
    figure, columns = result.figure(), result.columns()
    leads_to, taken = "", list[str]()
    if figure is not None and any(trace.customdata is not None for trace in figure.data):
        of_pairs = {"a", "b"} <= set(result.table) and "a" not in order.given
        leads_to, taken = ("compare", ["a", "b"]) if of_pairs else ("dialogues", order.filters)
    elif order.name == "likely_label_errors":
        leads_to, taken = "dialogues", ["item"]
    links = showing.Links(taken, {member.name: member.id for member in order.subjects[0].members})
    queries = [links.query(_behind(order, result, row)) for row in rows[:SHOWN_ROWS]]
    return answers.Shown(
        name=order.name,
        title=result.title,
        caption=result.caption,
        figure=showing.drawing(figure, links),
        columns=showing.headings(columns),
        rows=showing.rows(columns, queries),
        count=len(rows),
        leads_to=leads_to,
    )


def _behind(order: Order, result: Result, row: Mapping[str, Any]) -> Mapping[str, Any]:
    """What names a row, as its bar or cell in the figure is named."""
    words = {key: value for key, value in row.items() if isinstance(value, str)}
    if "a" in order.given:
        return words | {"entry": order.given["a"] + order.given["b"]}
    if field := result.table.attrs.get("field"):
        return {field: row["value"], "entry": row["entry"]}
    return words | {"error": "any"} if order.name == "error_types" else words


@handles(BuildReport)
def report(claim: Claim, spec: AnalysisJob) -> None:
    wanted = msgspec.convert(spec.order, Order)
    given = wanted.given
    files = reports.report(
        list(map(study, wanted.subjects)),
        title=given["title"][0],
        text="text" in given,
        pdf="pdf" in given,
        skip=["oracle"] if "skip_oracle" in given else [],
        progress=claim.progress,
    )
    _finish(claim, given["file"][0], files)


def _finish(claim: Claim, name: str, files: Mapping[str, bytes]) -> None:
    with claim.finishing(output=answers.keep(claim.job, name, files)):
        ledger.forget_old(claim.job)
