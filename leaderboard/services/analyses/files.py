"""The files of an analysis or a report. Whoever wrote a spec has decided what its readers may see."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
import pandas as pd

from leaderboard.services.analyses import output
from leaderboard.services.analyses.spec import AnalysisSpec, OverallSpec, TrackSpec
from leaderboard.services.analyses.studies import open_study
from scoring import reports
from scoring.analyses import OVERVIEWS, Result, Study, analysis_named
from scoring.analyses.catalogue import BROWSER, CATALOGUE, COLLECTIONS
from scoring.analyses.tables import records
from scoring.exports import PrintedColumn
from scoring.progress import Progress
from scoring.reports.ready_result import ReadyResult

SHOWN_ROWS = 300


def write_analysis(spec: AnalysisSpec, progress: Progress) -> dict[str, bytes]:
    studies = list(map(open_study, spec.tracks))
    analysis: Any = OVERVIEWS.get(spec.name) or analysis_named(spec.name, studies[0].task)
    subject = studies if spec.name in OVERVIEWS else studies[0]
    result = analysis.run(subject, spec.given, text=True, progress=progress)
    attrs, rows = result.table.attrs, records(result.table)
    paging = {name: attrs[name] for name in ("matches", "page", "pages") if name in attrs}
    data = output.Data(result.title, result.caption, attrs["titles"], rows, paging)
    files = {
        output.RENDERED: msgspec.json.encode(_render(result, rows, spec.tracks[0], studies[0])),
        output.DATA: msgspec.json.encode(data, enc_hook=pd.Timestamp.isoformat),
        "csv": result.csv().encode("utf-8-sig"),
        "tex": result.latex().encode(),
    }
    if analysis.as_entry:
        files[output.AS_ENTRY] = analysis.as_entry(
            subject, **analysis.read_arguments(subject, spec.given)
        ).data
    return files


def _render(
    result: Result, rows: Sequence[Mapping[str, Any]], track: TrackSpec, study: Study
) -> output.RenderedTable:
    analysis = result.analysis
    behind = {"pair": CATALOGUE[COLLECTIONS["compare"][0]], "items": CATALOGUE[BROWSER]}.get(
        analysis.leads_to
    )
    ids = {entry.name: entry.id for entry in track.entries}
    links = output.Links(
        {p.name: ids if p.of_entries else {} for p in behind.parameters(study)} if behind else {}
    )
    named = map(result.link, rows[:SHOWN_ROWS])
    return output.render(
        analysis.name,
        result.title,
        result.caption,
        result.part,
        result.figure(),
        result.columns(),
        named,
        links,
    )


def write_report(spec: AnalysisSpec, progress: Progress) -> dict[str, bytes]:
    searches = [name for name, analysis in CATALOGUE.items() if analysis.cost == "search"]
    return reports.report(
        list(map(open_study, spec.tracks)),
        title=spec.given["title"][0],
        text="text" in spec.given,
        pdf="pdf" in spec.given,
        skip=searches if "skip_oracle" in spec.given else [],
        tables=list(map(_read_overall, spec.overall)),
        progress=progress,
    )


def _read_overall(spec: OverallSpec) -> Result:
    printed = msgspec.convert(spec.printed, list[PrintedColumn])
    return ReadyResult.of(f"overall-{spec.slug}", spec.title, spec.caption, *spec.records, printed)
