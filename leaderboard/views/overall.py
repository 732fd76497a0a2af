"""An overall ranking, on a page and as a download."""

from django.http import Http404, HttpRequest, HttpResponse
from django.urls import path

from leaderboard.http import download
from leaderboard.services import boards
from leaderboard.services.results import board_export, overall_export, overall_ranking
from leaderboard.services.results.metrics import describe_ranking_metric
from leaderboard.services.results.overall_table import OverallTable
from leaderboard.views.base import find_viewer, page
from leaderboard.views.boards import draw_intervals


def _table(request: HttpRequest, challenge: str, overall: str) -> OverallTable:
    phase, part = request.GET.get("phase"), request.GET.get("part")
    return OverallTable.find(find_viewer(request, challenge), overall, phase, part, boards.pick_featured)


def ranking(request: HttpRequest, challenge: str, overall: str) -> HttpResponse:
    table = _table(request, challenge, overall)
    viewer = table.access.viewer
    metrics = {board.track.slug: describe_ranking_metric(board) for board in table.boards}
    cells = [[(row.tracks.get(track), metric) for track, metric in metrics.items()] for row in table.rows]
    return page(
        request,
        "overall/ranking.html",
        viewer,
        table=table,
        drawn=list(zip(table.rows, draw_intervals(table.rows), cells, strict=True)),
        phases=list(
            overall_ranking.list_phases(table.ranking, boards.fetch(boards.for_challenge(viewer.challenge)))
        ),
        formats=board_export.FORMATS,
    )


def export(request: HttpRequest, challenge: str, overall: str, kind: str) -> HttpResponse:
    if kind not in board_export.FORMATS:
        raise Http404
    return download(overall_export.write(_table(request, challenge, overall), kind))


urlpatterns = [
    path("<overall>/", ranking, name="overall"),
    path("<overall>/ranking.<kind>", export, name="overall-export"),
]
