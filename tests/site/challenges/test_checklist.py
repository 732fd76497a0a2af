"""The checklist asks about blocks while the answer can still shape the private part."""

from leaderboard.services.challenges import checklist
from tests.support import factories
from tests.support.panel_forms import Desk

GOLD = "id,text,label\n" + "".join(f"{n // 3}/{n % 3},words {n},{'ab'[n % 2]}\n" for n in range(90))


def draft(**phase):
    tracks = [{"slug": "main", "task": "classification"}]
    challenge = factories.challenge(tracks=tracks, files={"gold.txt": GOLD.encode()}, phase=phase)
    challenge.draft = True
    return challenge


def next_title(challenge):
    return checklist.next_step(checklist.list_steps(challenge)).title


def test_the_question_about_blocks_comes_before_going_public():
    challenge = draft()
    assert "belong together" in next_title(challenge)
    assert Desk(challenge).fill("version", "main", "test", 1, block="item") == "Saved."
    assert next_title(challenge) == "Make the challenge public"


def test_it_is_not_asked_where_published_results_have_fixed_the_answer():
    assert next_title(draft(published=factories.PAST)) == "Make the challenge public"
