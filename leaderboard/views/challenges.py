"""A challenge's front page, and its organizers' own pages."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from leaderboard.services import boards
from leaderboard.services.access.visibility import BoardAccess, ScoreVisibility
from leaderboard.services.community import timeline
from leaderboard.services.results import board_table
from leaderboard.views.base import find_viewer, page


def overview(request: HttpRequest, challenge: str) -> HttpResponse:
    viewer = find_viewer(request, challenge)
    every_board = list(boards.for_challenge(viewer.challenge))
    summaries = []
    for track in viewer.challenge.tracks.all():
        own_boards = [each for each in every_board if each.track == track]
        if board := boards.featured(own_boards):
            table = board_table.BoardTable(BoardAccess(viewer, board))
            public = table.access.visibility is ScoreVisibility.ALL
            top, current = table[:3] if public else [], boards.default(own_boards)
            summaries.append(
                {"board": board, "current": current, "table": table, "top": top, "public": public}
            )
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
