"""A board as CSV, JSON or LaTeX. Each says which part of the test set and which entries it holds."""

from collections.abc import Sequence
from typing import Any

import msgspec
from django.utils.text import slugify

from leaderboard.services.results.board_table import BoardRow, BoardTable
from leaderboard.services.results.groups import get_group_metric
from leaderboard.services.results.overall_table import OverallRow, OverallTable
from scoring.csv_writing import write_csv
from scoring.exports import Cell, PrintedColumn, latex_table, printed_column
from scoring.files import File
from scoring.group_means import MEAN
from scoring.scales import Scale

FORMATS = {"csv": "CSV", "json": "JSON", "tex": "LaTeX"}
SEEN_MARK = "(seen)"
LATEX_HEAD = (
    "% Needs \\usepackage{booktabs,graphicx}. For names in Chinese, Japanese or Korean, compile with\n"
    "% xelatex, and add \\usepackage{fontspec} and \\setmainfont{Noto Serif CJK SC} or a font like it.\n"
)

Rows = Sequence[BoardRow] | Sequence[OverallRow]


def write(table: BoardTable, kind: str) -> File:
    names = [
        table.board.challenge.slug,
        table.board.track.slug,
        table.board.phase.slug,
        slugify(table.query.group),
    ]
    return File(
        f"{'-'.join(filter(None, names))}.{kind}", {"csv": _csv, "json": _json, "tex": _latex}[kind](table)
    )


def _about(table: BoardTable) -> dict[str, str]:
    group = {"group": table.query.group} if table.query.group else {}
    return {"part": table.access.part_name, "filter": table.filter_title, **group}


def _json(table: BoardTable) -> bytes:
    return msgspec.json.encode({"metric": table.metric.name, **_about(table), "rows": table[:]})


def list_bounds(row: BoardRow | OverallRow) -> list[Any]:
    """The ends of the interval, and of the rank range."""
    interval = [row.interval.low, row.interval.high] if row.interval else [None, None]
    return [*interval, *((row.rank_range.best, row.rank_range.worst) if row.rank_range else (None, None))]


def _csv(table: BoardTable) -> bytes:
    metric, fields = table.metric.name, list(table.board.challenge.entry_fields)
    live, about = table.board.track.live, _about(table)
    groups, within = [] if table.query.group else table.groups, get_group_metric(table.board)
    columns = ["rank", "team", "entry", *table.metrics, f"{metric}_low", f"{metric}_high"]
    columns += ["best_rank", "worst_rank", "baseline", "date", *fields, *(["seen_inputs"] if live else [])]
    columns += [*(f"{within}@{group}" for group in groups), "paper_url", "code_url", "unranked", *about]
    rows = []
    for row in table[:]:
        cells: list[Any] = [
            row.rank,
            row.team,
            row.entry,
            *map(row.metrics.get, table.metrics),
            *list_bounds(row),
        ]
        cells += [row.baseline, row.date.isoformat(), *map(row.fields.get, fields), *[row.seen_inputs] * live]
        cells += [row.groups.get(group, {}).get(within) for group in groups]
        rows.append([*cells, row.paper_url, row.code_url, row.unranked, *about.values()])
    return write_csv("", columns, rows).data


def _print_texts(title: str, texts: Sequence[str], *, numeric: bool = True) -> PrintedColumn:
    return PrintedColumn(title, numeric, list(map(Cell, texts)))


def print_scores(title: str, scores: Sequence[float | None], scale: Scale) -> PrintedColumn:
    return printed_column(scores, title, bold_best=True, scale=scale)


def print_standings(rows: Rows) -> list[PrintedColumn]:
    """The rank with its range, and the team with a baseline's mark."""
    ranks, teams = [], []
    for row in rows:
        span = row.rank_range
        is_open = span is not None and span.best != span.worst
        ranks.append(f"{row.rank or '–'}" + (f" ({span.best}–{span.worst})" if span and is_open else ""))
        teams.append(row.team + " (baseline)" * (row.baseline and row.team != "Baseline"))
    return [_print_texts("Rank", ranks), _print_texts("Team", teams, numeric=False)]


def print_ranking_scores(rows: Rows, title: str, scale: Scale) -> list[PrintedColumn]:
    """With their intervals, if there are any."""
    ends = [(row.interval.low, row.interval.high) if row.interval else () for row in rows]
    texts = [f"[{', '.join(map(scale.format, own))}]".replace("-", "−") if own else "–" for own in ends]
    scores = print_scores(title, [row.score for row in rows], scale)
    return [scores, _print_texts("95% interval", texts)] if any(ends) else [scores]


def explain_marks(table: BoardTable | OverallTable) -> str:
    ranges = (
        f" After a rank is the range that it could take, by paired {table.test} tests "
        f"by {table.block_title}, at 0.05 with Holm's correction."
    )
    return "Bold is the best in each column." + ranges * bool(table.tests.ranges)


def write_latex(columns: Sequence[PrintedColumn], caption: str) -> bytes:
    return (LATEX_HEAD + latex_table(columns, caption)).encode()


def _latex(table: BoardTable) -> bytes:
    rows, metrics = table[:], table.metrics
    names = [f"{row.entry} {SEEN_MARK}" if row.seen_inputs else row.entry for row in rows]
    columns = [*print_standings(rows), _print_texts("Entry", names, numeric=False)]
    columns += print_ranking_scores(rows, table.metric.title, table.scale)
    groups, within = [] if table.query.group else table.groups, get_group_metric(table.board)
    others = [name for name in ([within + MEAN] if groups else metrics) if name != table.metric.name]
    columns += [
        print_scores(metrics[m].title, [row.metrics.get(m) for row in rows], metrics[m].scale) for m in others
    ]
    for group in groups:
        columns.append(
            print_scores(group, [row.groups.get(group, {}).get(within) for row in rows], table.scale)
        )
    caption = f"{table.board.challenge}: {table.board}. {table.caption} {explain_marks(table)}"
    if any(row.seen_inputs for row in rows):
        caption += f" {SEEN_MARK} marks a run whose team had seen the inputs in another."
    return write_latex(columns, caption)
