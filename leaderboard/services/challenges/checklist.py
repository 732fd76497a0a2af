"""The way from a draft to published results, and what needs an organizer now."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.template.defaultfilters import pluralize
from django.urls import reverse

from leaderboard.models import Board, Challenge, Entry, GoldDraft, Phase, Release, StoredFile, Team, Track
from leaderboard.models.gold import Overlap
from leaderboard.services import boards
from leaderboard.services.challenges import job_list
from leaderboard.services.challenges.tracks import needs_live
from leaderboard.services.community import questions
from leaderboard.services.entries import moderation
from leaderboard.services.gold import downloads, loading, splits
from leaderboard.services.results import publish_preview
from leaderboard.services.scorers import status as scorer_status


@dataclass(frozen=True)
class Step:
    title: str
    text: str
    link: str
    """Empty where an earlier step must come first."""
    done: bool = False
    optional: bool = False
    early: bool = False
    """It can be taken, but its time has not come."""


def _link(route: str, challenge: Challenge, *names: object) -> str:
    return reverse(f"panel-{route}", args=[challenge.slug, *names])


def list_steps(challenge: Challenge) -> list[Step]:
    tracks, phases = list(challenge.tracks.all()), list(challenge.phases.all())
    every_board = boards.list_for_page(challenge)
    bare = [track for track in tracks if not track.retired and all(b.track != track for b in every_board)]
    ready = bool(every_board)
    setup, results = _link("setup", challenge), _link("results", challenge) if ready else ""
    gold = setup if tracks and phases else ""
    if bare and len(phases) == 1:
        gold = _link("gold", challenge, bare[0].slug, phases[0].slug)
    official = [b.phase for b in every_board if b.phase.kind == Phase.Kind.TEST] or phases
    return [
        Step(
            "Add a track",
            "A track is one task with its own board, such as finding each utterance's intent.",
            setup if tracks else _link("new-track", challenge),
            bool(tracks),
        ),
        Step(
            "Add a phase",
            "A phase says when teams may enter, how often, and who sees the scores.",
            setup if phases else _link("new-phase", challenge),
            bool(phases),
        ),
        Step(
            "Upload the gold",
            "Your labelled test set, as you have it. It stays hidden, and teams get its inputs alone.",
            gold,
            ready and not bare and all(any(b.phase == phase for b in every_board) for phase in phases),
        ),
        Step(
            "Write the rules and data licence",
            "Teams accept them before they can download anything.",
            _link("settings", challenge) + "#id_rules",
            bool(challenge.rules),
            optional=True,
        ),
        Step(
            "Enter a baseline",
            "It gives teams a score to beat, and shows you the board at work.",
            _link("new-entry", challenge) if ready else "",
            Entry.objects.filter(team__challenge=challenge, baseline=True).exists(),
            optional=True,
        ),
        Step(
            "Make the challenge public",
            "Until then only organizers see it. Afterwards, send teams its address.",
            _link("visibility", challenge) if ready or not challenge.draft else "",
            not challenge.draft,
        ),
        Step(
            "Publish the results",
            "After the deadline. This closes the phase, shows the official board and freezes it.",
            results,
            ready and all(phase.published for phase in official),
            early=any(phase.state in ("open", "upcoming") for phase in official),
        ),
        Step(
            "Release labels and entry files",
            "To teams or to everyone, so that they can study errors and build ensembles.",
            results,
            any(_has_released_labels(board) for board in every_board),
            optional=True,
        ),
    ]


def _has_released_labels(board: Board) -> bool:
    """A retraction keeps the setting, but takes the labels away."""
    return board.test_set.labels_released != Release.NOBODY and not boards.is_embargoed(board)


def next_step(listed: list[Step]) -> Step | None:
    return next((step for step in listed if not (step.done or step.optional or step.early)), None)


def list_alerts(challenge: Challenge) -> dict[str, str]:
    """What to look at, and where."""
    found = {}
    if count := challenge.teams.filter(status=Team.Status.PENDING).count():
        waiting = f"{count:,} team{pluralize(count, ' is,s are')} waiting for approval"
        found[waiting] = _link("teams", challenge) + "?status=pending"
    if count := questions.unanswered(challenge).count():
        asked = f"{count:,} question{pluralize(count, ' is,s are')} waiting for an answer"
        found[asked] = _link("questions", challenge)
    found |= dict.fromkeys(scorer_status.list_alerts(challenge), _link("scorers", challenge))
    if count := job_list.list_failed(challenge).count():
        found[f"{count:,} job{pluralize(count)} failed"] = _link("queue", challenge) + "?show=failed"
    if count := moderation.count_flagged(challenge):
        flagged = f"{count:,} entr{pluralize(count, 'y is,ies are')} identical to the gold or another team's"
        found[flagged] = _link("entries", challenge) + "?state=flagged"
    for draft in GoldDraft.objects.filter(track__challenge=challenge).select_related(
        "file", "track", "phase"
    ):
        unread = f"{draft} is not yet the gold of “{draft.track}”, since it could not be read"
        found[unread] = _link("gold", challenge, draft.track.slug, draft.phase.slug)
    for board in publish_preview.with_unused_gold(boards.for_challenge(challenge)):
        unused = f"“{board}” has a newer version of its gold than the one in use"
        found[unused] = _link("version", challenge, board.track.slug, board.phase.slug, board.golds.count())
    every_board = boards.list_for_page(challenge)
    overlaps = downloads.find_all_overlaps(every_board)
    for board in every_board:
        link = _link("track", challenge, board.track.slug)
        found |= dict.fromkeys(_describe_leaks(board, overlaps[board.pk]), link)
    return found


def _describe_leaks(board: Board, overlaps: list[tuple[StoredFile, str, Board]]) -> Iterator[str]:
    track = board.track
    for file, kind, other in overlaps:
        withheld = f"Teams do not get {file} of “{track}”"
        if kind == Overlap.Kind.UNCHECKED:
            yield f"{withheld} until it has been checked for test labels, which is under way"
        elif kind == Overlap.Kind.UNREADABLE:
            yield f"{withheld}, since it cannot be checked for test labels. Give it as text, plain or zipped"
        elif kind == Overlap.Kind.LABELS:
            if not _has_released_labels(other):
                yield f"{withheld}, since it holds items of “{other}” with their labels"
        elif other.track.live:
            yield f"{withheld}, since it holds the inputs of “{other}”, which is evaluated live"
        elif other.current.shuffled:
            yield (
                f"{file} holds the inputs of “{other}”, which the site hands out in another order. "
                "Remove it, or say that teams get the inputs from your own files"
            )
    if needs_live(track) and not board.phase.final:
        yield f"In the inputs of “{track}”, the later turns answer the task. Make it live, or accept that"
    if _shows_gold_order(board):
        yield (
            f"Teams get “{board}” in the gold's own order, which may follow its labels. For a secret order, "
            "delete this gold and upload it again or, if it has entries, add a new track"
        )


def _shows_gold_order(board: Board) -> bool:
    """Boards of format 1 keep the ids that their teams may hold."""
    track, gold = board.track, board.current
    if track.format > 1 or track.inputs != Track.Inputs.SITE or gold.shuffled or board.phase.final:
        return False
    return board.phase.kind == Phase.Kind.TEST and splits.can_shuffle(loading.open_gold(gold).original)
