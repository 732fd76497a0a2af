"""BLEU is 0 for any entry where the references are single words, so it must not rank them by default."""

import pytest

from leaderboard.models import Track
from leaderboard.models.gold import GoldDraft
from leaderboard.services.challenges import gold_drafts
from scoring.files import File
from tests.support import factories

WORDS = b"text,label\nwalk,walked\ngo,went\nsee,saw\n"
SENTENCES = b"text,label\nwalk,I walked to the shop\ngo,We went home at noon\nsee,saw\n"


def load(gold, **track):
    tracks = [{"slug": "main", "task": "generation"} | track]
    return factories.challenge(tracks=tracks, files={"gold.txt": gold})


@pytest.mark.parametrize(
    ("gold", "track", "metric"),
    [(WORDS, {}, "exact_match"), (SENTENCES, {}, "bleu"), (WORDS, {"rank_by": "bleu"}, "bleu")],
)
def test_in_a_bundle(gold, track, metric):
    assert factories.board(load(gold, **track)).metric == metric


@pytest.mark.parametrize(("chosen", "metric"), [("bleu", "exact_match"), ("chrf", "chrf")])
def test_with_a_tracks_first_gold(chosen, metric):
    made = load(SENTENCES)
    track = Track.objects.create(
        challenge=made, slug="forms", title="Forms", task="generation", rank_by=chosen
    )
    gold_drafts.submit(GoldDraft(track=track, phase=made.phases.get()), File("gold.csv", WORDS), None)
    track.refresh_from_db()
    assert track.boards.get().metric == metric
