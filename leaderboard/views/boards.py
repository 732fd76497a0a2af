"""A track's board, on a page and as a download."""

from typing import cast

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.safestring import mark_safe

from leaderboard.http import download
from leaderboard.page_cache import for_visitors
from leaderboard.services.access.visibility import BoardAccess
from leaderboard.services.results import board_export, board_table, significance
from leaderboard.templatetags.goldboard import score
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
    access = find_access(request, challenge, track)
    if request.user.is_authenticated or "messages" in request.COOKIES:
        return _board_page(request, access)
    return for_visitors(request, access, lambda: _board_page(request, access))


def _top_two(table: board_table.BoardTable) -> str:
    """The address of the test between the leader and the runner-up."""
    pair = {name: [line.public_id] for name, line in zip("ab", table.lines, strict=False)}
    return address(table.access, "compare", given=pair)


def _board_page(request: HttpRequest, access: BoardAccess) -> HttpResponse:
    table, metric = _table(request, access), access.board.metric
    rows = Paginator(cast(list[board_table.Row], table), PAGE_ROWS).get_page(request.GET.get("page"))
    bounds = [bound for row in rows if row.interval for bound in (row.interval.low, row.interval.high)]
    low = min(bounds, default=0)
    span = max(bounds, default=0) - low or 1

    def drawn(row: board_table.Row) -> list[str]:
        """The interval's ends and the score, as percentages of the width that this page's intervals span."""
        points = (row.interval.low, row.metrics[metric], row.interval.high) if row.interval else ()
        return [f"{4 + 92 * (point - low) / span:.1f}%" for point in points]

    others = {name: title for name, title in table.metrics.items() if name != metric}
    wide, every_metric = len(others) > FITTING_METRICS, request.GET.get("metrics") == "all"
    if wide and not every_metric:
        kept = [*list(others)[:MAIN_METRICS], table.query.sort]
        others = {name: title for name, title in others.items() if name in kept}

    def cells(row: board_table.Row) -> str:
        """Written here, since a template's loop over so many cells would take most of the page's time."""
        return mark_safe(
            "".join(f'<td class="number">{score(row.metrics.get(name))}</td>' for name in others)
        )

    return page(
        request,
        "tracks/board.html",
        access,
        table=table,
        rows=rows,
        drawn=[(row, drawn(row), cells(row)) for row in rows],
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
    return download(board_export.board(_table(request, find_access(request, challenge, track)), kind))
