"""What other pages show of groups and overall rankings."""

from typing import Any

from django import template

from leaderboard.models import Board
from leaderboard.services.access.visibility import BoardAccess, Viewer
from leaderboard.services.results import own_groups
from leaderboard.services.results.groups import get_group_metric
from leaderboard.services.results.metrics import describe_metrics

register = template.Library()


@register.inclusion_tag("tracks/own_groups.html")
def counting_entries(viewer: Viewer, board: Board) -> dict[str, Any]:
    counting = own_groups.list_counting(BoardAccess(viewer, board))
    metric = describe_metrics(board.current)[get_group_metric(board)] if counting else None
    return {"board": board, "counting": counting.items(), "metric": metric}
