"""A board as CSV, JSON or LaTeX. Each says which part of the test set and which entries it holds."""

from typing import Any

import msgspec

from leaderboard.services.results.board_table import BoardTable
from scoring.files import File
from scoring.ranking import ranks

FORMATS = {"csv": "CSV", "json": "JSON", "tex": "LaTeX"}
SEEN_MARK = "(seen)"


def board(table: BoardTable, kind: str) -> File:
    name = f"{table.board.challenge.slug}-{table.board.track.slug}-{table.board.phase.slug}.{kind}"
    return File(name, {"csv": _csv, "json": _json, "tex": _latex}[kind](table))


def _json(table: BoardTable) -> bytes:
    about = {"metric": table.board.metric, "part": table.access.part_name, "filter": table.filter_title}
    return msgspec.json.encode({**about, "rows": table[:]})


def _csv(table: BoardTable) -> bytes:
    # Imported here, since pandas would add a third of a second to the start of every process.
    import pandas as pd

    from scoring import exports

    metric, fields = table.board.metric, list(table.board.challenge.entry_fields)
    live = table.board.track.live
    columns = ["rank", "team", "entry", *table.metrics, f"{metric}_low", f"{metric}_high"]
    columns += ["best_rank", "worst_rank", "baseline", "date", *fields, *(["seen_inputs"] if live else [])]
    about = {"part": table.access.part_name, "filter": table.filter_title}
    rows = []
    for row in table[:]:
        cells: list[Any] = [row.rank, row.team, row.entry, *map(row.metrics.get, table.metrics)]
        cells += (row.interval.low, row.interval.high) if row.interval else (None, None)
        cells += (row.rank_range.best, row.rank_range.worst) if row.rank_range else (None, None)
        cells += [row.baseline, row.date.isoformat(), *map(row.fields.get, fields)]
        rows.append([*cells, *([row.seen_inputs] if live else []), *about.values()])
    return exports.csv_text(pd.DataFrame(rows, columns=[*columns, *about], dtype=object)).encode("utf-8-sig")


def _latex(table: BoardTable) -> bytes:
    from scoring.exports import Cell, PrintedColumn, latex_table

    rows = table[:]
    names = [f"{row.entry} {SEEN_MARK}" if row.seen_inputs else row.entry for row in rows]
    columns = [
        PrintedColumn("Rank", True, [Cell(str(row.rank or "–")) for row in rows]),
        PrintedColumn("Team", False, [Cell(row.team) for row in rows]),
        PrintedColumn("Entry", False, list(map(Cell, names))),
    ]
    for name, metric in table.metrics.items():
        scores = [row.metrics.get(name) for row in rows]
        best = [rank == 1 for rank in ranks(scores, lower_is_better=metric.lower_is_better)]
        texts = [metric.scale.format(score).replace("-", "−") for score in scores]
        columns.append(PrintedColumn(metric.title, True, list(map(Cell, texts, best))))
    caption = f"{table.board.challenge}: {table.board}. {table.caption} Bold is the best in each column."
    if any(row.seen_inputs for row in rows):
        caption += f" {SEEN_MARK} marks a run whose team had seen the inputs in another."
    return latex_table(columns, caption).encode()
