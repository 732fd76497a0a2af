"""A board as CSV, JSON or LaTeX."""

from typing import Any

import msgspec

from leaderboard.services.results.board_table import BoardTable
from scoring.files import File

FORMATS = {"csv": "CSV", "json": "JSON", "tex": "LaTeX"}


def board(table: BoardTable, kind: str) -> File:
    name = f"{table.board.challenge.slug}-{table.board.track.slug}-{table.board.phase.slug}.{kind}"
    if kind == "json":
        return File(name, msgspec.json.encode({"metric": table.board.metric, "rows": table[:]}))
    # Imported here, since pandas would add a third of a second to the start of every process.
    from scoring import exports

    if kind == "csv":
        return File(name, exports.csv_text(_frame(table, detailed=True)).encode("utf-8-sig"))
    frame = _frame(table, detailed=False).rename(columns=table.metrics).rename(columns=_HEADINGS)
    caption = f"{table.board.challenge}: {table.board}. Bold is the best in each column."
    if any(line.seen_inputs for line in table.lines):
        caption += f" {SEEN_MARK} marks a run whose team had seen the inputs in another."
    return File(name, exports.latex(frame, caption, bold_best=list(table.metrics.values())).encode())


SEEN_MARK = "(seen)"
_HEADINGS = {"rank": "Rank", "team": "Team", "entry": "Entry"}


def _frame(table: BoardTable, *, detailed: bool) -> Any:
    import pandas as pd

    metric, fields = table.board.metric, list(table.board.challenge.entry_fields)
    columns = [*_HEADINGS, *table.metrics]
    if detailed:
        columns += [f"{metric}_low", f"{metric}_high", "best_rank", "worst_rank", "baseline", "date", *fields]
        columns += ["seen_inputs"] if table.board.track.live else []
    rows = []
    for row in table[:]:
        entry = f"{row.entry} {SEEN_MARK}" if row.seen_inputs and not detailed else row.entry
        cells: list[Any] = [row.rank, row.team, entry, *map(row.metrics.get, table.metrics)]
        cells += (row.interval.low, row.interval.high) if row.interval else (None, None)
        cells += (row.rank_range.best, row.rank_range.worst) if row.rank_range else (None, None)
        cells += [row.baseline, row.date.isoformat(), *map(row.fields.get, fields), row.seen_inputs]
        rows.append(cells[: len(columns)])
    ranks = [column for column in ("rank", "best_rank", "worst_rank") if column in columns]
    return pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(ranks, "Int64"))
