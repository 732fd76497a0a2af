"""Which of a team's entries the official result takes, where a phase limits their number.

Where entries may leave out groups, each group takes that many from the entries that have it.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from django.db.models import QuerySet

from leaderboard.models import Board, Entry, Part, Phase, Result
from leaderboard.models.entries import EntryQuerySet
from leaderboard.services.results.groups import get_group_metric, list_groups, may_leave_out
from leaderboard.services.results.metrics import get_ranking_metric, stored_score
from scoring import ranking

Scores = Mapping[str, float | None]


class FinalCandidate(NamedTuple):
    result_id: int
    team_id: int
    baseline: bool
    chosen: bool
    score: float | None
    groups: Scores | None
    """Like the score, on the public part."""


def pick(board: Board, candidates: Sequence[FinalCandidate], group: str = "") -> set[int]:
    """The results that count in one group, or on the track's board, of candidates in the order received."""
    if not may_leave_out(board):
        return _fill_places(board, candidates)
    if group:
        return _fill_places(
            board, [c._replace(score=c.groups[group]) for c in candidates if c.groups and group in c.groups]
        )
    groups = list_groups(board)
    whole = {c.result_id for c in candidates if len(c.groups or ()) == len(groups)}
    partial = set[int]().union(*(pick(board, candidates, name) for name in groups)) - whole
    return partial | _fill_places(board, [c for c in candidates if c.result_id in whole])


def _fill_places(board: Board, candidates: Sequence[FinalCandidate]) -> set[int]:
    """Baselines, each team's choices, and defaults for its free places."""
    if board.phase.scores == Phase.Scores.HIDDEN:
        # Choosing by a score that the team cannot see would tell it which of its entries is best.
        ordered = list(reversed(candidates))
    else:
        is_lower = get_ranking_metric(board).lower_is_better
        ordered = ranking.ordered(candidates, lambda c: c.score, lower_is_better=is_lower)
    selected: set[int] = set()
    by_team = defaultdict(list)
    for candidate in sorted(ordered, key=lambda c: not c.chosen):
        if candidate.baseline:
            selected.add(candidate.result_id)
        else:
            by_team[candidate.team_id].append(candidate.result_id)
    return selected.union(*(own[: board.phase.final_entries] for own in by_team.values()))


def list_candidates(board: Board, results: QuerySet[Result]) -> list[FinalCandidate]:
    rows = results.order_by("entry__received", "entry_id").values_list(
        *("pk", "entry__team", "entry__baseline", "entry__chosen"),
        stored_score(Part.PUBLIC, board.metric),
        stored_score(Part.PUBLIC, get_group_metric(board), "groups"),
    )
    return list(map(FinalCandidate._make, rows))


def select(board: Board, results: QuerySet[Result]) -> set[int]:
    """The ids of the results that count, on the track's board or in any group."""
    candidates = list_candidates(board, results)
    groups = list_groups(board) if may_leave_out(board) else []
    return set[int]().union(*(pick(board, candidates, group) for group in ["", *groups]))


def official(board: Board, team_id: int | None = None) -> EntryQuerySet:
    """The entries that count in the official result, or would if it came now."""
    entries = Entry.objects.filter(board=board).competing()
    if team_id is not None:
        entries = entries.filter(team=team_id)
    if board.phase.published or board.phase.final_entries is None:
        return entries
    return entries.filter(result__in=select(board, Result.objects.filter(pk__in=entries.values("result"))))


def has_free_place(entry: Entry) -> bool:
    """Whether its team may choose it. An entry that is withdrawn or refused holds no place."""
    board = entry.board
    if (limit := board.phase.final_entries) is None:
        return True
    chosen = entry.team.entries.scored().filter(board=board, chosen=True, withdrawn=None).exclude(pk=entry.pk)
    others = list_candidates(board, Result.objects.filter(pk__in=chosen.values("result")))
    if not may_leave_out(board) or entry.result is None:
        return len(others) < limit
    own = entry.result.groups.get(Part.PUBLIC, {}).get(get_group_metric(board), ())
    return all(sum(group in (other.groups or ()) for other in others) < limit for group in own)
