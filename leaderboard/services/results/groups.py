"""A board's groups, such as languages, and a result's scores in them."""

from leaderboard.models import Board, Part, Result
from scoring.group_means import MEAN


def list_groups(board: Board, part: str = Part.PUBLIC) -> list[str]:
    return sorted(board.current.sizes[part].get("groups", ()))


def may_leave_out(board: Board) -> bool:
    """Whether a team may enter some groups only."""
    return board.current.sizes[Part.PUBLIC].get("may_leave_out", False)


def get_group_metric(board: Board) -> str:
    """What ranks within one group: the metric of which the track's may be the mean."""
    return board.metric.removesuffix(MEAN)


def get_group_scores(result: Result, part: str) -> dict[str, dict[str, float | None]]:
    """By group and metric, for the groups that the entry has."""
    stored = result.groups.get(part, {})
    groups = sorted({group for scores in stored.values() for group in scores})
    return {group: {metric: scores.get(group) for metric, scores in stored.items()} for group in groups}
