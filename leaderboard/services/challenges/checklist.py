"""The way from a draft to published results."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.urls import reverse

from leaderboard.models import Board, Challenge, Entry, Phase, Release
from leaderboard.services import boards
from leaderboard.services.challenges.tracks import has_open_block_question
from leaderboard.services.gold import loading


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


def panel_url(route: str, challenge: Challenge, *names: object) -> str:
    return reverse(f"panel-{route}", args=[challenge.slug, *names])


def list_steps(challenge: Challenge) -> list[Step]:
    tracks, phases = list(challenge.tracks.all()), list(challenge.phases.all())
    every_board = boards.list_for_page(challenge)
    bare = [track for track in tracks if not track.retired and all(b.track != track for b in every_board)]
    ready = bool(every_board)
    setup, results = panel_url("setup", challenge), panel_url("results", challenge) if ready else ""
    gold = setup if tracks and phases else ""
    if bare and len(phases) == 1:
        gold = panel_url("gold", challenge, bare[0].slug, phases[0].slug)
    official = [b.phase for b in every_board if b.phase.kind == Phase.Kind.TEST] or phases
    return [
        Step(
            "Add a track",
            "A track is one task with its own board, such as finding each utterance's intent.",
            setup if tracks else panel_url("new-track", challenge),
            bool(tracks),
        ),
        Step(
            "Add a phase",
            "A phase says when teams may enter, how often, and who sees the scores.",
            setup if phases else panel_url("new-phase", challenge),
            bool(phases),
        ),
        Step(
            "Upload the gold",
            "Your labelled test set, as you have it. It stays hidden, and teams get its inputs alone.",
            gold,
            ready and not bare and all(any(b.phase == phase for b in every_board) for phase in phases),
        ),
        *_list_block_steps(every_board if challenge.draft else []),
        Step(
            "Write the rules and data licence",
            "Teams accept them before they can download anything.",
            panel_url("settings", challenge) + "#id_rules",
            bool(challenge.rules),
            optional=True,
        ),
        Step(
            "Enter a baseline",
            "It gives teams a score to beat, and shows you the board at work.",
            panel_url("new-entry", challenge) if ready else "",
            Entry.objects.filter(team__challenge=challenge, baseline=True).exists(),
            optional=True,
        ),
        Step(
            "Make the challenge public",
            "Until then only organizers see it. Afterwards, send teams its address.",
            panel_url("visibility", challenge) if ready or not challenge.draft else "",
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
            any(has_released_labels(board) for board in every_board),
            optional=True,
        ),
    ]


def _list_block_steps(every_board: list[Board]) -> Iterator[Step]:
    """A private part can keep blocks whole only if they are known before the first entry."""
    fixed = {each.track_id for each in every_board if each.phase.final or each.current.is_custom}
    for board in {each.track_id: each for each in every_board if each.track_id not in fixed}.values():
        if has_open_block_question(board.track, loading.open_gold(board.current).original):
            names = board.track.slug, board.phase.slug, board.current.number
            yield Step(
                f"Say whether items of “{board.track}” belong together",
                "Some seem to. If they do, tests take them as one, and a private part keeps them together.",
                panel_url("version", board.challenge, *names) + "#scoring",
            )


def has_released_labels(board: Board) -> bool:
    """A retraction keeps the setting, but takes the labels away."""
    return board.test_set.labels_released != Release.NOBODY and not boards.is_embargoed(board)


def next_step(listed: list[Step]) -> Step | None:
    return next((step for step in listed if not (step.done or step.optional or step.early)), None)
