"""An upgrade finds the phases whose results were published and retracted, from the log of 0.1.0."""

from importlib import import_module

from django.apps import apps

from leaderboard.models import Entry
from leaderboard.services import audit
from tests.support import factories

PUBLISHED = "The results of “{}” are published"


def list_fixed(challenge, *actions):
    for action in actions:
        audit.record(challenge, None, action)
    import_module("leaderboard.migrations.0002_first_publication").note_publications(apps, None)
    return [phase.slug for phase in challenge.phases.all() if phase.has_fixed_choices]


def test_a_phase_is_found_under_its_earlier_titles():
    challenge = factories.challenge(phase={"title": "Final (2)"})
    challenge.phases.create(slug="new", title="Test", opens=factories.PAST)
    log = [
        PUBLISHED.format("Test"),
        "Changed the phase “Final”: title from “Test” to “Final”; max daily from “5” to “3”",
        "Changed the phase “Final (2)”: slug from “a” to “test”; title from “Final” to “Final (2)”",
        "Added the phase “Test”, with scores set to hidden",
    ]
    assert list_fixed(challenge, *log) == ["test"]


def test_a_phase_with_the_same_title_keeps_its_choices():
    phase = factories.PHASE | {"title": "Test", "scores": "hidden"}
    challenge = factories.challenge(phases=[phase, phase | {"slug": "other", "gold": {"main": "other.txt"}}])
    player = factories.player(challenge)
    retracted = player.submit()
    player.submit(factories.OTHER_GOLD, phase="other")
    Entry.objects.filter(pk=retracted.pk).update(score_shown=True)
    assert list_fixed(challenge, PUBLISHED.format("Test")) == ["test"]
