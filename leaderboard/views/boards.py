"""A track's board, on a page and as a download."""

from typing import cast

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse

from leaderboard.http import download
from leaderboard.page_cache import for_visitors
from leaderboard.services import boards
from leaderboard.services.access.visibility import BoardAccess
from leaderboard.services.results import board_export, board_table, significance
from leaderboard.views.base import find_access, page
from leaderboard.views.figures import address

PAGE_ROWS = 50
FITTING_METRICS, MAIN_METRICS = 5, 3
"""So many fit beside the ranking metric. Of more, a board shows the first few until asked for all."""


def _table(request: HttpRequest, access: BoardAccess) -> board_table.BoardTable:
    asked = {name: request.GET.get(f"field{n}") for n, name in enumerate(access.board.challenge.entry_fields)}
    fields = {name: value for name, value in asked.items() if value and access.filters_by_field}
    return board_table.BoardTable(
        access, board_table.Query(request.GET.get("entries") == "all", fields, request.GET.get("sort", ""))
    )


def board(request: HttpRequest, challenge: str, track: str) -> HttpResponse:
    access = find_access(request, challenge, track, boards.featured)
    if request.user.is_authenticated or "messages" in request.COOKIES:
        return _board_page(request, access)
    return for_visitors(request, access, lambda: _board_page(request, access))


def _top_two(table: board_table.BoardTable) -> str:
    """The address of the test between the leader and the runner-up."""
    pair = {name: [entry.public_id] for name, entry in zip("ab", table.entries, strict=False)}
    return address(table.access, "compare", given=pair)


def _board_page(request: HttpRequest, access: BoardAccess) -> HttpResponse:
    table, metric = _table(request, access), access.board.metric
    rows = Paginator(cast(list[board_table.BoardRow], table), PAGE_ROWS).get_page(request.GET.get("page"))
    bounds = [bound for row in rows if row.interval for bound in (row.interval.low, row.interval.high)]
    low = min(bounds, default=0)
    span = max(bounds, default=0) - low or 1

    def drawn(row: board_table.BoardRow) -> list[str]:
        """The interval's ends and the score, as percentages of the width that this page's intervals span."""
        score = row.metrics.get(metric)
        points = (row.interval.low, score, row.interval.high) if row.interval and score is not None else ()
        return [f"{4 + 92 * (point - low) / span:.1f}%" for point in points]

    others = {name: each for name, each in table.metrics.items() if name != metric}
    wide, every_metric = len(others) > FITTING_METRICS, request.GET.get("metrics") == "all"
    if wide and not every_metric:
        kept = [*list(others)[:MAIN_METRICS], table.query.sort]
        others = {name: each for name, each in others.items() if name in kept}

    return page(
        request,
        "tracks/board.html",
        access,
        table=table,
        rows=rows,
        drawn=[
            (row, drawn(row), [(row.metrics.get(name), each) for name, each in others.items()])
            for row in rows
        ],
        others=others,
        wide=wide,
        every_metric=every_metric,
        top_two=_top_two(table),
        size=access.board.current.sizes[access.part],
        formats=board_export.FORMATS,
        top=significance.TOP,
    )


def export(request: HttpRequest, challenge: str, track: str, kind: str) -> HttpResponse:
    if kind not in board_export.FORMATS:
        raise Http404
    return download(
        board_export.board(_table(request, find_access(request, challenge, track, boards.featured)), kind)
    )
