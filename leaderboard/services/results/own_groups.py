"""Which of a team's entries counts in each group, where a team may enter some groups only."""

from dataclasses import dataclass

from leaderboard.services.access.visibility import BoardAccess, ScoreVisibility
from leaderboard.services.results import ranking
from leaderboard.services.results.groups import list_groups, may_leave_out


@dataclass(frozen=True)
class CountingEntry:
    id: str
    name: str
    score: float | None
    rank: int | None


def list_counting(access: BoardAccess) -> dict[str, list[CountingEntry]]:
    """By group. Where scores are hidden, it lists all that may count, since naming one would rank them."""
    board, team = access.board, access.viewer.team
    if team is None or not may_leave_out(board):
        return {}
    found = {}
    for group in list_groups(board, access.part):
        listed = ranking.list_entries(board, access.part, final_only=True, group=group)
        own = [entry for entry in listed if entry.author.team_id == team.pk and not entry.author.baseline]
        is_hidden = access.visibility is ScoreVisibility.NONE
        # Of several final entries, the private part decides later.
        is_open = bool(board.phase.final_entries) and not board.phase.published
        own = sorted(own, key=lambda entry: entry.received) if is_hidden else own if is_open else own[:1]
        shown = (
            ranking.visible(access, every_entry=False, group=group)
            if access.visibility is ScoreVisibility.ALL
            else []
        )
        rank_of = ranking.get_ranks(board, shown)
        found[group] = [
            CountingEntry(
                e.public_id,
                access.entry_name(e.author),
                None if is_hidden else e.score,
                rank_of.get(e.result_id),
            )
            for e in own
        ]
    return found if any(found.values()) else {}
