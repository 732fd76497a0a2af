"""A challenge's front page, and its organizers' own pages."""

from collections import defaultdict

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from leaderboard.services import boards
from leaderboard.services.access.visibility import BoardAccess, ScoreVisibility
from leaderboard.services.community import timeline
from leaderboard.services.results import board_table
from leaderboard.views.base import find_viewer, page

TOP_ROWS = 3


def overview(request: HttpRequest, challenge: str) -> HttpResponse:
    viewer = find_viewer(request, challenge)
    by_track = defaultdict(list)
    for each in boards.list_for_page(viewer.challenge):
        by_track[each.track_id].append(each)
    featured = [board for own in by_track.values() if (board := boards.pick_featured(own))]
    summaries = []
    for table in board_table.BoardTable.of_boards(
        [BoardAccess(viewer, board) for board in featured], TOP_ROWS
    ):
        board, public = table.board, table.access.visibility is ScoreVisibility.ALL
        top, current = table[:TOP_ROWS] if public else [], boards.pick_default(by_track[board.track_id])
        summaries.append({"board": board, "current": current, "table": table, "top": top, "public": public})
    coming = [each for each in timeline.list_milestones(viewer.challenge) if not each.is_past]
    return page(request, "challenges/overview.html", viewer, summaries=summaries, milestones=coming[:3])


def text_page(request: HttpRequest, challenge: str, slug: str) -> HttpResponse:
    viewer = find_viewer(request, challenge)
    found = get_object_or_404(viewer.challenge.pages, slug=slug)
    return page(request, "challenges/page.html", viewer, title=found.title, text=found.text)


def rules(request: HttpRequest, challenge: str) -> HttpResponse:
    viewer = find_viewer(request, challenge)
    return page(
        request, "challenges/page.html", viewer, title="Rules and data licence", text=viewer.challenge.rules
    )
