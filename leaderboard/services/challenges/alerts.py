"""What needs an organizer now."""

from collections.abc import Iterator

from django.template.defaultfilters import pluralize

from leaderboard.models import Board, Challenge, GoldDraft, Phase, StoredFile, Team, Track
from leaderboard.models.gold import Overlap
from leaderboard.services import boards
from leaderboard.services.challenges import job_list
from leaderboard.services.challenges.checklist import has_released_labels, panel_url
from leaderboard.services.challenges.tracks import needs_live
from leaderboard.services.community import questions
from leaderboard.services.entries import moderation
from leaderboard.services.gold import downloads, loading, splits
from leaderboard.services.results import publish_preview
from leaderboard.services.scorers import status as scorer_status


def list_alerts(challenge: Challenge) -> dict[str, str]:
    """What to look at, and where."""
    found = {}
    if count := challenge.teams.filter(status=Team.Status.PENDING).count():
        waiting = f"{count:,} team{pluralize(count, ' is,s are')} waiting for approval"
        found[waiting] = panel_url("teams", challenge) + "?status=pending"
    if count := questions.unanswered(challenge).count():
        asked = f"{count:,} question{pluralize(count, ' is,s are')} waiting for an answer"
        found[asked] = panel_url("questions", challenge)
    found |= dict.fromkeys(scorer_status.list_alerts(challenge), panel_url("scorers", challenge))
    if count := job_list.list_failed(challenge).count():
        found[f"{count:,} job{pluralize(count)} failed"] = panel_url("queue", challenge) + "?show=failed"
    if count := moderation.count_flagged(challenge):
        flagged = f"{count:,} entr{pluralize(count, 'y is,ies are')} identical to the gold or another team's"
        found[flagged] = panel_url("entries", challenge) + "?state=flagged"
    drafts = GoldDraft.objects.filter(track__challenge=challenge)
    for draft in drafts.select_related("file", "track", "phase"):
        unread = f"{draft} is not yet the gold of “{draft.track}”, since it could not be read"
        found[unread] = panel_url("gold", challenge, draft.track.slug, draft.phase.slug)
    for board in publish_preview.with_unused_gold(boards.for_challenge(challenge)):
        unused = f"“{board}” has a newer version of its gold than the one in use"
        names = board.track.slug, board.phase.slug, board.golds.count()
        found[unused] = panel_url("version", challenge, *names)
    every_board = boards.list_for_page(challenge)
    overlaps = downloads.find_all_overlaps(every_board)
    for board in every_board:
        settings = panel_url("track", challenge, board.track.slug)
        for file, kind, other in overlaps[board.pk]:
            if text := _describe_overlap(board.track, file, kind, other):
                question = panel_url("confirm-download", challenge, board.track.slug, file.sha256)
                found[text] = question if kind == Overlap.Kind.DOUBTFUL else settings
        found |= dict.fromkeys(_describe_leaks(board), settings)
    return found


def _describe_overlap(track: Track, file: StoredFile, kind: str, other: Board) -> str:
    withheld = f"Teams do not get {file} of “{track}”"
    match kind:
        case Overlap.Kind.UNCHECKED:
            return f"{withheld} until it has been checked for test labels, which is under way"
        case Overlap.Kind.UNREADABLE:
            return f"{withheld}, since it cannot be checked for test labels. Give it as text, plain or zipped"
        case Overlap.Kind.LABELS if not has_released_labels(other):
            return f"{withheld}, since it holds items of “{other}” with their labels"
        case Overlap.Kind.DOUBTFUL if not has_released_labels(other):
            return f"{withheld}, since it may hold the labels of “{other}”. Say whether it does"
        case Overlap.Kind.INPUTS if other.track.live:
            return f"{withheld}, since it holds the inputs of “{other}”, which is evaluated live"
        case Overlap.Kind.INPUTS if other.current.shuffled:
            return (
                f"{file} holds the inputs of “{other}”, which the site hands out in another order. "
                "Remove it, or say that teams get the inputs from your own files"
            )
    return ""


def _describe_leaks(board: Board) -> Iterator[str]:
    track = board.track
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
