"""A track's board, on a page and as a download."""

from collections.abc import Sequence
from itertools import chain, repeat
from typing import Any, cast

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse

from leaderboard.http import download
from leaderboard.page_cache import for_visitors
from leaderboard.services import boards
from leaderboard.services.access.visibility import BoardAccess
from leaderboard.services.results import board_export, board_table
from leaderboard.services.results.board_table import BoardRow
from leaderboard.services.results.groups import get_group_metric, may_leave_out
from leaderboard.services.results.metrics import MetricInfo
from leaderboard.services.results.overall_table import OverallRow
from leaderboard.services.results.rank_statistics import TOP
from leaderboard.views.base import find_access, page
from leaderboard.views.figures import address
from scoring.group_means import MEAN

PAGE_ROWS = 50
FITTING_METRICS, MAIN_METRICS = 5, 3
"""So many fit beside the ranking metric. Of more, a board shows the first few until asked for all."""
FITTING_GROUPS = 8
"""More than so many are drawn as a heat map."""
SHADES = 6


def _table(request: HttpRequest, access: BoardAccess) -> board_table.BoardTable:
    asked = {name: request.GET.get(f"field{n}") for n, name in enumerate(access.board.challenge.entry_fields)}
    fields = {name: value for name, value in asked.items() if value and access.filters_by_field}
    sort, group = request.GET.get("sort", ""), request.GET.get("group", "")
    return board_table.BoardTable(
        access, board_table.Query(request.GET.get("entries") == "all", fields, sort, group)
    )


def board(request: HttpRequest, challenge: str, track: str) -> HttpResponse:
    access = find_access(request, challenge, track, boards.pick_featured)
    if request.user.is_authenticated or "messages" in request.COOKIES:
        return _board_page(request, access)
    return for_visitors(request, access, lambda: _board_page(request, access))


def _top_two(table: board_table.BoardTable) -> str:
    """The address of the test between the leader and the runner-up."""
    pair = {name: [entry.public_id] for name, entry in zip("ab", table.entries, strict=False)}
    return address(table.access, "compare", given=pair)


def draw_intervals(rows: Sequence[BoardRow] | Sequence[OverallRow]) -> list[list[str]]:
    """Each interval's ends and its score, as percentages of the width that all of them span."""
    points = [
        (r.interval.low, r.score, r.interval.high) if r.interval and r.score is not None else () for r in rows
    ]
    low = min(chain.from_iterable(points), default=0)
    span = max(chain.from_iterable(points), default=0) - low or 1
    return [[f"{4 + 92 * (point - low) / span:.1f}%" for point in own] for own in points]


def _choose_columns(table: board_table.BoardTable, every_metric: bool) -> tuple[dict[str, MetricInfo], bool]:
    """The metrics beside the one that ranks, and whether there are more than fit."""
    shown, ranking = table.board.shown_metrics, table.metric.name
    others = {name: each for name, each in table.metrics.items() if name != ranking and name in shown}
    if table.groups and not table.query.group:
        is_wide, main = True, [get_group_metric(table.board) + MEAN]
    else:
        is_wide, main = len(others) > FITTING_METRICS, list(others)[:MAIN_METRICS]
    kept = [table.query.sort, *(main if is_wide and not every_metric else others)]
    return {name: table.metrics[name] for name in kept if name in table.metrics and name != ranking}, is_wide


def _shade_groups(table: board_table.BoardTable, rows: Sequence[BoardRow]) -> dict[str, Any]:
    """Each row's cells, and the ends of their scale. Better is darker."""
    metric = table.metrics[get_group_metric(table.board)]
    scores = [[row.groups.get(group, {}).get(metric.name) for group in table.groups] for row in rows]
    known = sorted((s for own in scores for s in own if s is not None), reverse=metric.lower_is_better) or [0]
    span = known[-1] - known[0] or 1
    cells = [
        [
            {"group": group, "score": score, "is_entered": group in row.groups}
            | ({} if score is None else {"shade": round((SHADES - 1) * (score - known[0]) / span)})
            for group, score in zip(table.groups, own, strict=True)
        ]
        for row, own in zip(rows, scores, strict=True)
    ]
    is_map = len(table.groups) > FITTING_GROUPS
    return {
        "metric": metric,
        "cells": cells,
        "worst": known[0],
        "best": known[-1],
        "is_map": is_map,
        "shades": range(SHADES),
    }


def _board_page(request: HttpRequest, access: BoardAccess) -> HttpResponse:
    table = _table(request, access)
    rows = Paginator(cast(list[BoardRow], table), PAGE_ROWS).get_page(request.GET.get("page"))
    shown, every_metric = list(rows), request.GET.get("metrics") == "all"
    others, wide = _choose_columns(table, every_metric)
    heat = _shade_groups(table, shown) if table.groups and not (table.query.group or every_metric) else None
    return page(
        request,
        "tracks/board.html",
        access,
        table=table,
        rows=rows,
        drawn=list(zip(shown, draw_intervals(shown), heat["cells"] if heat else repeat(()), strict=False)),
        heat=heat,
        # On a phone only the first columns are in view, so the one that sorts comes first.
        sorted_by=others.pop(table.query.sort, None),
        others=others,
        wide=wide,
        every_metric=every_metric,
        top_two=_top_two(table),
        size=table.size,
        may_leave_out=may_leave_out(access.board),
        formats=board_export.FORMATS,
        top=TOP,
    )


def export(request: HttpRequest, challenge: str, track: str, kind: str) -> HttpResponse:
    if kind not in board_export.FORMATS:
        raise Http404
    return download(
        board_export.write(
            _table(request, find_access(request, challenge, track, boards.pick_featured)), kind
        )
    )
