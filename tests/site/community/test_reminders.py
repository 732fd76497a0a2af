import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from leaderboard.models import Challenge, Entry, Grant
from leaderboard.services.community import reminders
from leaderboard.services.teams import decisions
from tests.support import factories
from tests.support.panel_forms import Desk


def hours(count):
    return timezone.now() + timedelta(hours=count)


def test_teams_without_an_entry_or_a_choice_get_one_reminder(delivered):
    challenge = factories.challenge(phase={"closes": hours(24), "final_entries": 1})
    names = ("Idle", "Refused", "Unchosen", "Single", "Chosen")
    idle, refused, unchosen, single, chosen = (factories.player(challenge, name) for name in names)
    factories.player(challenge, "Waiting", status="pending")
    refused.submit(b"nonsense")
    single.submit()
    for player in (unchosen, chosen):
        last = [player.submit(factories.prediction(seed=seed)) for seed in (1, 2)][-1]
    Entry.objects.filter(pk=last.pk).update(chosen=True)
    delivered()
    reminders.send_due()
    reminders.send_due()
    told = {to: [re.search(r", has (.*)\.", m.body)[1] for m in sent] for to, sent in delivered().items()}
    assert told == {
        idle.user.email: ["no entry yet"],
        refused.user.email: ["no entry yet"],
        unchosen.user.email: ["not chosen its final entries"],
    }


@pytest.mark.parametrize(
    ("opens", "closes", "extension", "draft", "count"),
    [
        (-100, 47, None, False, 1),
        (-100, 49, None, False, 0),
        (-100, -1, None, False, 0),
        (-100, 24, None, True, 0),
        (-1, 5, None, False, 0),
        (-4, 2, None, False, 1),
        (-100, 24, 72, False, 0),
        (-100, -24, 24, False, 1),
    ],
)
def test_it_comes_two_days_before_the_teams_own_deadline(delivered, opens, closes, extension, draft, count):
    challenge = factories.challenge(phase={"opens": hours(opens), "closes": hours(closes)})
    team = factories.player(challenge).team
    Challenge.objects.update(draft=draft)
    if extension:
        Grant.objects.create(team=team, phase=challenge.phases.get(), closes=hours(extension))
    reminders.send_due()
    assert len(delivered()) == count


def test_the_link_in_optional_mail_turns_off_only_optional_mail(delivered):
    challenge = factories.challenge(phase={"closes": hours(24)})
    desk, quiet, other = Desk(challenge), factories.player(challenge), factories.player(challenge, "Beta")
    desk.fill("announce", title="One", text="Text")
    link = re.search(r"/accounts/mail/\S+", delivered()[quiet.user.email][0].body)[0]
    assert "Optional mail is on" in Client().get(link).text
    forged = link.replace(f"/{quiet.user.pk}:", f"/{other.user.pk}:")
    factories.assert_refused(Client().post(forged, {"optional": "off"}), 404, "does not exist")
    assert "Optional mail is off" in Client().post(link, {"optional": "off"}, follow=True).text

    assert "mailed to 1 person" in desk.fill("announce", title="Two", text="Text")
    reminders.send_due()
    quiet.submit()
    assert list(delivered()) == [other.user.email]
    quiet.submit(b"nonsense")
    assert "refused" in delivered()[quiet.user.email][0].subject
    decisions.set_status(challenge, challenge.teams.all(), "disqualified", "Late", None)
    assert "turn off" not in delivered()[quiet.user.email][0].body
    assert "Optional mail is on" in quiet.web.post("/accounts/mail/", {"optional": "on"}, follow=True).text


def test_a_mail_programs_own_button_turns_optional_mail_off(delivered, settings):
    settings.PUBLIC_URL = "https://shared-tasks.a-faculty.a-university-with-a-long-name.example.org"
    challenge = factories.challenge()
    desk, player = Desk(challenge), factories.player(challenge)
    desk.fill("announce", title="One", text="Text")
    sent = delivered()[player.user.email][0].message().as_bytes().decode()
    assert "List-Unsubscribe-Post: List-Unsubscribe=One-Click" in sent
    path = re.search(rf"List-Unsubscribe:\s+<{settings.PUBLIC_URL}(\S+)>", sent)[1]
    answer = Client(enforce_csrf_checks=True).post(path, {"List-Unsubscribe": "One-Click"})
    assert "Optional mail is off" in answer.text
    desk.fill("announce", title="Two", text="Text")
    assert delivered() == {}
