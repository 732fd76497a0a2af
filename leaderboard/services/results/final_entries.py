"""Which of a team's entries the official result takes, where a phase limits their number."""

from collections import defaultdict
from operator import itemgetter

from django.db.models import QuerySet

from leaderboard.models import Board, Entry, Part, Phase, Result
from leaderboard.models.entries import EntryQuerySet
from leaderboard.services.results.metrics import get_ranking_metric, stored_score
from scoring import ranking


def select(board: Board, results: QuerySet[Result]) -> set[int]:
    """The ids of the results that count: baselines, each team's choices, and defaults for its free places."""
    rows = list(
        results.order_by("entry__received", "entry_id").values_list(
            "pk", stored_score(Part.PUBLIC, board.metric), "entry__team", "entry__baseline", "entry__chosen"
        )
    )
    if board.phase.scores == Phase.Scores.HIDDEN:
        # Choosing by a score that the team cannot see would tell it which of its entries is best.
        rows.reverse()
    else:
        rows = ranking.ordered(rows, itemgetter(1), lower_is_better=get_ranking_metric(board).lower_is_better)
    selected: set[int] = set()
    by_team = defaultdict(list)
    for result, _, team, baseline, _ in sorted(rows, key=itemgetter(4), reverse=True):
        if baseline:
            selected.add(result)
        else:
            by_team[team].append(result)
    return selected.union(*(own[: board.phase.final_entries] for own in by_team.values()))


def official(board: Board, team_id: int | None = None) -> EntryQuerySet:
    """The entries that count in the official result, or would if it came now."""
    entries = Entry.objects.filter(board=board).competing()
    if team_id is not None:
        entries = entries.filter(team=team_id)
    if board.phase.published or board.phase.final_entries is None:
        return entries
    return entries.filter(result__in=select(board, Result.objects.filter(pk__in=entries.values("result"))))
