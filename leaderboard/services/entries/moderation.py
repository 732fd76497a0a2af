"""All of a challenge's entries as organizers see them, with those that look copied flagged."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Count, Q, QuerySet

from leaderboard.models import Board, Challenge, Entry, User
from leaderboard.models.entries import EntryQuerySet
from leaderboard.services import audit, boards
from leaderboard.services.entries import changes
from leaderboard.services.errors import Conflict
from leaderboard.services.results import final_entries

STATES = {"flagged": "Flagged", "withdrawn": "Withdrawn", **dict(Entry.Status.choices)}


@dataclass(frozen=True)
class Filter:
    search: str = ""
    state: str = ""
    board: Board | None = None


def _scored(challenge: Challenge) -> EntryQuerySet:
    return Entry.objects.filter(team__challenge=challenge).scored()


def _flagged(challenge: Challenge) -> Q:
    by_predictions = _scored(challenge).values("result__predictions")
    shared = by_predictions.annotate(teams=Count("team", distinct=True)).filter(teams__gt=1)
    return Q(result__equals_gold=True) | Q(result__predictions__in=shared.values("result__predictions"))


def find_entries(challenge: Challenge, wanted: Filter = Filter()) -> QuerySet[Entry]:
    """The latest first."""
    found = Entry.objects.filter(team__challenge=challenge)
    if wanted.search:
        found = found.filter(Q(team__name__icontains=wanted.search) | Q(name__icontains=wanted.search))
    if wanted.board:
        found = found.filter(board=wanted.board)
    if wanted.state:
        special = {"flagged": _flagged(challenge), "withdrawn": Q(withdrawn__isnull=False)}
        found = found.filter(special.get(wanted.state, Q(status=wanted.state)))
    found = found.select_related(
        "team", "file", "result", "board__track", "board__phase", "board__test_set", "board__gold"
    )
    return found.defer("result__breakdowns").order_by("-received", "-pk")


def find_copies(challenge: Challenge, listed: Sequence[Entry]) -> list[tuple[Entry, list[str]]]:
    """Each with the other teams that entered the same predictions, however their files were saved."""
    hashes = [entry.result.predictions if entry.result else "" for entry in listed]
    same = _scored(challenge).filter(result__predictions__in=hashes)
    teams = defaultdict(list)
    for digest, name in (
        same.values_list("result__predictions", "team__name").order_by("team__name").distinct()
    ):
        teams[digest].append(name)
    return [
        (entry, [name for name in teams[digest] if name != entry.team.name])
        for entry, digest in zip(listed, hashes, strict=True)
    ]


def count_flagged(challenge: Challenge) -> int:
    """Flagged entries that still compete."""
    competing = _scored(challenge).competing().filter(baseline=False)
    return competing.filter(_flagged(challenge), board__phase__published=None).count()


def _record(entry: Entry, by: User | None, verb: str, note: str = "") -> None:
    action = f"{verb} the entry “{entry}” of {entry.team} in “{entry.board}”{note}"
    audit.record(entry.board.challenge, by, action)


@transaction.atomic
def choose(entry: Entry, chosen: bool, by: User | None) -> None:
    changes.choose(entry, chosen, by_organizer=True)
    _record(entry, by, "Chose" if chosen else "Unselected", " as a final entry")


@transaction.atomic
def withdraw(entry: Entry, by: User | None) -> None:
    changes.withdraw(entry, by_organizer=True)
    _record(entry, by, "Withdrew")


@transaction.atomic
def restore(entry: Entry, by: User | None) -> bool:
    """Returns whether it lost its place as a final entry, to one that its team chose meanwhile."""
    entry = changes.for_change(entry)
    if not entry.withdrawn:
        raise Conflict("This entry is not withdrawn.")
    replaced = entry.chosen and not final_entries.has_free_place(entry)
    Entry.objects.filter(pk=entry.pk).update(withdrawn=None, chosen=entry.chosen and not replaced)
    boards.invalidate_and_refresh([entry.board])
    _record(entry, by, "Restored", ", but not as a final entry" if replaced else "")
    return replaced
