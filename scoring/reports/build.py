"""From studies to a report's files."""

import json
import re
from collections.abc import Collection, Sequence
from os import PathLike

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from scoring import exports
from scoring.analyses import Result, Study
from scoring.analyses.tables import csv_text
from scoring.findings import input_error
from scoring.progress import Progress, share
from scoring.reports import pdf as pdf_export
from scoring.reports.methods import entries, methods
from scoring.reports.saving import check_destination, save
from scoring.reports.sections import Section, SectionPart, sections

_LOADER = PackageLoader("scoring.reports")
_HTML = Environment(
    loader=_LOADER, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
# Braces are LaTeX's own. Every value is escaped, unless it is marked as safe.
_LATEX = Environment(
    *("<%", "%>", "<<", ">>", "<#", "#>"),
    loader=_LOADER,
    finalize=lambda value: value if isinstance(value, Markup) else exports.latex_text(value),
    undefined=StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)


def report(
    studies: Study | Sequence[Study],
    out: str | PathLike[str] | None = None,
    *,
    title: str = "",
    text: bool = False,
    pdf: bool = False,
    skip: Collection[str] = (),
    tables: Sequence[Result] = (),
    progress: Progress | None = None,
) -> dict[str, bytes]:
    """The report of one track or several, by path. With `out`, a folder or .zip, it is saved there too.

    Only with `text` does it quote the test set, or list single items, which gives their labels away.
    `tables` are ready ones about all tracks, such as overall rankings, and come first.
    `progress` is called now and then, and may raise to cancel.
    """
    studies = [studies] if isinstance(studies, Study) else list(studies)
    if not studies:
        raise input_error("", "A report needs a track with entries", "")
    if out is not None:
        check_destination(out)
    if pdf:
        pdf_export.check_available()
    found = sections(studies, text=text, skip=skip, progress=share(progress, 0, 0.9))
    if tables:
        found = [Section("All tracks", "all-tracks", None), *found] if found[0].study else found
        found[0].parts[:0] = [SectionPart(f"{found[0].folder}/{each.analysis.name}", each) for each in tables]
    paragraphs = {section.folder: methods(section.study) for section in found if section.study}
    page = {
        "title": title or (studies[0].track if len(studies) == 1 else "Results"),
        "sections": found,
        "methods": paragraphs,
    }
    written = _tables(found) | {f"{folder}/methods.txt": f"{words}\n" for folder, words in paragraphs.items()}
    written["index.html"] = _HTML.get_template("index.html").render(
        page, pdf=pdf, text=text, plotly=get_plotlyjs(), parsed=json.loads
    )
    written["report.tex"] = _latex(_LATEX.get_template("report.tex").render(page, pdf=pdf))
    # A byte order mark makes Excel read a CSV file as UTF-8.
    files = {
        path: body.encode("utf-8-sig" if path.endswith(".csv") else "utf-8") for path, body in written.items()
    }
    if pdf:
        drawn = {
            f"{part.path}.pdf": figure
            for section in found
            for part in section.parts
            if (figure := part.drawn.figure())
        }
        files |= dict(zip(drawn, pdf_export.pdfs(list(drawn.values())), strict=True))
    if out is not None:
        save(files, out)
    share(progress, 0, 1)(1)
    return files


def _tables(found: Sequence[Section]) -> dict[str, str]:
    written = {}
    for section in found:
        if section.study:
            written[f"{section.folder}/entries.csv"] = csv_text(entries(section.study))
        for part in section.parts:
            written[f"{part.path}.csv"] = part.result.csv()
            if part.printed:
                written[f"{part.path}.tex"] = part.printed.latex(label=f"tab:{part.path}")
    return written


def _latex(source: str) -> str:
    """A hash is too long for a line, so it may break after every eight digits."""
    return re.sub(
        r"\b[0-9a-f]{64}\b", lambda digest: r"\allowbreak{}".join(re.findall("." * 8, digest[0])), source
    )
