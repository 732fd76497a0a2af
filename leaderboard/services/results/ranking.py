"""A board's entries in order. They follow from the current results and the current ranking rule."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import lru_cache
from operator import attrgetter, itemgetter
from typing import NamedTuple

from django.db.models import TextField
from django.db.models.functions import Cast

from leaderboard.models import Board, Entry, Part, Phase
from leaderboard.services.access.visibility import BoardAccess, EntryAuthor, ScoreVisibility
from leaderboard.services.results import final_entries
from leaderboard.services.results.final_entries import FinalCandidate
from leaderboard.services.results.groups import get_group_metric, list_groups, may_leave_out
from leaderboard.services.results.metrics import get_metrics, get_ranking_metric, stored_score
from scoring import ranking

AUTHOR_FIELDS = ("team_id", "team__name", "team__number", "team__revealed", "baseline", "number", "name")
CACHED = 32
CACHED_BOARDS = 512


class RankedEntry(NamedTuple):
    """A competing entry, before any viewer's limits are applied. Without a score, it has no rank."""

    author: EntryAuthor
    public_id: str
    result_id: int
    received_text: str
    score: float | None
    groups: Mapping[str, float | None] | None
    """Its score in each group that it has."""
    unranked: bool
    """Its team was left unranked, for having no system paper."""

    @property
    def received(self) -> datetime:
        """Few entries are asked for it, and converting them all would take a fifth of a long board's time."""
        return datetime.fromisoformat(self.received_text).replace(tzinfo=UTC)


@dataclass(frozen=True)
class _Competing:
    """The entries of one version of a board, in the order received."""

    version: tuple[str, str]
    entries: list[RankedEntry] = field(default_factory=list)
    candidates: list[FinalCandidate] = field(default_factory=list)
    lists: dict[tuple[str, bool, bool], Sequence[RankedEntry]] = field(default_factory=dict)


@lru_cache(maxsize=CACHED_BOARDS)
def _cached(_board_id: int, _part: str) -> dict[str, _Competing]:
    """It holds the latest version alone, so a busy board crowds no other out."""
    return {}


def load(parts: Iterable[tuple[Board, str]]) -> list[_Competing]:
    """Read a part of each of these boards in two queries, however many they are."""
    found, outdated = [], {}
    for board, part in parts:
        known = _cached(board.pk, str(part)).get("latest")
        if known is None or known.version != (board.version, board.metric):
            known = _Competing((board.version, board.metric))
            outdated[board.pk] = (board, str(part), known)
        found.append(known)
    if outdated:
        _read(outdated)
    for board, part, known in outdated.values():
        _cached(board.pk, part)["latest"] = known
    return found


def _read(wanted: Mapping[int, tuple[Board, str, _Competing]]) -> None:
    columns: dict[tuple[str, ...], int] = defaultdict(lambda: len(columns))
    fixed = ("board", "public_id", "result_id", Cast("received", TextField()), "chosen", *AUTHOR_FIELDS)
    readers = {}
    for pk, (board, part, known) in wanted.items():
        scores = [(board.metric, "result__metrics"), (get_group_metric(board), "result__groups")]
        # Final entries are picked by their public scores.
        sides = (part, Part.PUBLIC.value if board.phase.final_entries else part)
        keys = [(side, *score) for side in sides for score in scores]
        # Each row gets a None at its end, for the groups of a board that has none.
        places = [
            len(fixed) + columns[key] if list_groups(board) or not at % 2 else -1
            for at, key in enumerate(keys)
        ]
        readers[pk] = known, itemgetter(*places), board.phase_id, board.phase.final_entries
    phases = {board.phase_id for board, _, _ in wanted.values()}
    unranked = set(Phase.objects.filter(pk__in=phases).values_list("pk", "unranked_teams"))
    entries = Entry.objects.filter(board__in=wanted).competing()
    start, end = len(fixed) - len(AUTHOR_FIELDS), len(fixed)
    for row in entries.values_list(*fixed, *(stored_score(*key) for key in columns)):
        pk, public_id, result, received, chosen = row[:start]
        known, get_scores, phase_id, has_final = readers[pk]
        author = EntryAuthor._make(row[start:end])
        score, groups, public, public_groups = get_scores((*row, None))
        is_unranked = (phase_id, author.team_id) in unranked and not author.baseline
        known.entries.append(RankedEntry(author, public_id, result, received, score, groups, is_unranked))
        if has_final:
            known.candidates.append(
                FinalCandidate(result, author.team_id, author.baseline, chosen, public, public_groups)
            )


def list_entries(
    board: Board, part: str, *, every_entry: bool = True, final_only: bool = False, group: str = ""
) -> Sequence[RankedEntry]:
    """Best first, the earlier first among equals, and the unranked last. A group has only its own entries."""
    [known] = load([(board, part)])
    key = (group, every_entry, final_only)
    if key not in known.lists:
        every = _order(board, known, final_only, group)
        known.lists[key] = every if every_entry else best_per_team(every)
    return known.lists[key]


def _order(board: Board, known: _Competing, final_only: bool, group: str) -> list[RankedEntry]:
    entries, phase = known.entries, board.phase
    # Publishing has frozen the final entries of all groups together.
    if phase.final_entries and (may_leave_out(board) if phase.published else final_only):
        final = final_entries.pick(board, known.candidates, group)
        entries = [entry for entry in entries if entry.result_id in final]
    if group:
        entries = [e._replace(score=e.groups[group]) for e in entries if e.groups and group in e.groups]
    elif may_leave_out(board):
        entries = sorted(entries, key=lambda entry: -len(entry.groups or ()))
    is_lower = get_ranking_metric(board).lower_is_better
    entries = ranking.ordered(entries, attrgetter("score"), lower_is_better=is_lower)
    entries = [entry._replace(score=None) if entry.unranked else entry for entry in entries]
    return sorted(entries, key=lambda entry: entry.score is None)


def best_per_team(entries: Iterable[RankedEntry]) -> list[RankedEntry]:
    """Of entries that are in order."""
    return ranking.first_per_team(entries, attrgetter("author.competitor"))


def get_ranks(board: Board, entries: Sequence[RankedEntry]) -> dict[int, int | None]:
    """By result."""
    scores = [entry.score for entry in entries]
    found = ranking.ranks(scores, lower_is_better=get_ranking_metric(board).lower_is_better)
    return {entry.result_id: rank for entry, rank in zip(entries, found, strict=True)}


def visible(
    access: BoardAccess, *, every_entry: bool = True, fields: Mapping[str, str] | None = None, group: str = ""
) -> Sequence[RankedEntry]:
    board, final_only = access.board, access.previews_final
    if access.visibility is ScoreVisibility.NONE:
        return []
    if access.visibility is ScoreVisibility.ALL and not fields:
        return list_entries(board, access.part, every_entry=every_entry, final_only=final_only, group=group)
    found = list_entries(board, access.part, final_only=final_only, group=group)
    if access.visibility is ScoreVisibility.OWN:
        found = [entry for entry in found if access.viewer.owns(entry.author.team_id)]
    if fields and access.filters_by_field:
        stated = _stated_fields(board, board.version)
        found = [entry for entry in found if fields.items() <= stated.get(entry.result_id, {}).items()]
    return found if every_entry else best_per_team(found)


@lru_cache(maxsize=CACHED)
def _stated_fields(board: Board, _version: str) -> dict[int, dict[str, str]]:
    return dict(board.entries.competing().values_list("result_id", "fields"))


def order_by(
    access: BoardAccess, entries: Iterable[RankedEntry], metric: str, group: str = ""
) -> list[RankedEntry]:
    """Best first in any of the board's metrics."""
    board = access.board
    scores = _scores(board, board.version, access.part, metric, group)
    lower_is_better = get_metrics(board.current)[metric].lower_is_better
    return ranking.ordered(entries, lambda e: scores.get(e.result_id), lower_is_better=lower_is_better)


@lru_cache(maxsize=CACHED)
def _scores(board: Board, _version: str, part: str, metric: str, group: str) -> dict[int, float | None]:
    score = stored_score(part, metric, "result__groups" if group else "result__metrics")
    found = dict(board.entries.competing().values_list("result_id", score))
    return {result: (own or {}).get(group) for result, own in found.items()} if group else found


def record_holders(access: BoardAccess) -> set[str]:
    """The public ids of the entries that are the best on the board in some metric."""
    entries, names = [e for e in visible(access) if not e.unranked], dict(access.board.current.metrics)
    return {order_by(access, entries, name)[0].public_id for name in names} if entries else set()
