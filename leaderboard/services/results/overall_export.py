"""An overall ranking as CSV, JSON or LaTeX."""

from typing import Any

import msgspec

from leaderboard.services.results import board_export
from leaderboard.services.results.metrics import describe_ranking_metric
from leaderboard.services.results.overall_table import OverallTable
from scoring.csv_writing import write_csv
from scoring.exports import PrintedColumn
from scoring.files import File
from scoring.scales import Scale


def write(table: OverallTable, kind: str) -> File:
    name = f"{table.ranking.challenge.slug}-{table.ranking.slug}-{table.phase.slug}.{kind}"
    return File(name, {"csv": _csv, "json": _json, "tex": _latex}[kind](table))


def _json(table: OverallTable) -> bytes:
    return msgspec.json.encode({"by": table.ranking.by, "part": table.part_name, "rows": table.rows})


def list_records(table: OverallTable) -> tuple[list[str], list[list[Any]]]:
    """The headings, and the rows at full precision."""
    tracks = [board.track.slug for board in table.boards]
    columns = [
        "rank",
        "team",
        "score",
        "score_low",
        "score_high",
        "best_rank",
        "worst_rank",
        "p_value_to_next",
    ]
    columns += [f"{track}:{name}" for track in tracks for name in ("score", "rank")]
    rows = []
    for row in table.rows:
        cells = [row.rank, row.team, row.score, *board_export.list_bounds(row), row.p_value_to_next]
        for own in map(row.tracks.get, tracks):
            cells += (own.score, own.rank) if own else (None, None)
        rows.append([*cells, row.baseline, table.part_name])
    return [*columns, "baseline", "part"], rows


def _csv(table: OverallTable) -> bytes:
    return write_csv("", *list_records(table)).data


def print_columns(table: OverallTable) -> list[PrintedColumn]:
    rows, scale = table.rows, table.scale or Scale()
    columns = board_export.print_standings(rows)
    columns += board_export.print_ranking_scores(rows, table.score_title, scale)
    for board in table.boards:
        metric = describe_ranking_metric(board)
        scores = [own.score if (own := row.tracks.get(board.track.slug)) else None for row in rows]
        columns.append(
            board_export.print_scores(f"{board.track.title}: {metric.title}", scores, metric.scale)
        )
    return columns


def describe(table: OverallTable) -> str:
    return f"{table.caption} {board_export.explain_marks(table)}"


def _latex(table: OverallTable) -> bytes:
    caption = f"{table.ranking.challenge}: {table.ranking} ({table.phase}). {describe(table)}"
    return board_export.write_latex(print_columns(table), caption)
