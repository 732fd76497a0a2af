import os
import subprocess
import sys
from datetime import UTC, date, datetime, timedelta

import icalendar
import pytest
from django.test import Client
from hypothesis import given, settings
from hypothesis import strategies as st

from leaderboard.models import Grant, Milestone, time_zones
from leaderboard.views.panel.forms import dates
from tests.support import factories
from tests.support.panel_forms import Desk

UPGRADE = """
import django
django.setup()
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

def migrate(name):
    return MigrationExecutor(connection).migrate([("leaderboard", name)]).apps.get_model

model = migrate("0001_initial")
challenge = model("leaderboard.Challenge").objects.create(slug="old")
for minutes in (-720, 0, 330, -210):
    challenge.phases.create(slug=minutes, opens=challenge.created, utc_offset=minutes)
model = migrate("0011_questions_dates_papers")
print(*model("leaderboard.Phase").objects.values_list("time_zone", flat=True))
"""


def feed():
    calendar = icalendar.Calendar.from_ical(Client().get("/challenges/c/-/dates.ics").content)
    return {str(event["summary"]): event for event in calendar.events}


def test_each_date_of_a_phase_has_the_offset_of_its_own_day():
    desk = Desk(factories.challenge())
    typed = {"opens": "2099-03-01T09:00", "closes": "2099-04-01T23:59", "time_zone": "America/New_York"}
    assert desk.fill("phase", "test", **typed) == "Saved."
    page = Client().get("/challenges/c/-/dates/").text
    assert "1 Mar 2099, 09:00 New York time, UTC-05:00" in page
    assert "1 Apr 2099, 23:59 New York time, UTC-04:00" in page
    assert feed()["A task: Test closes"].start == datetime(2099, 4, 2, 3, 59, 59, tzinfo=UTC)


@pytest.mark.parametrize(
    ("typed", "reason"), [("2099-03-29T02:30", "skip it"), ("2099-10-25T02:30", "twice")]
)
def test_a_time_that_summer_time_skips_or_repeats_is_refused(typed, reason):
    desk = Desk(factories.challenge())
    assert reason in desk.fill("phase", "test", closes=typed, time_zone="Europe/Berlin")
    assert desk.challenge.phases.get().closes is None


@settings(derandomize=True, deadline=None)
@given(
    st.datetimes(datetime(1990, 1, 1), datetime(2100, 1, 1), timezones=st.just(UTC)),
    st.sampled_from([*time_zones.list_places(), "AoE", "UTC", "UTC-03:30"]),
)
def test_a_form_that_is_sent_back_untouched_keeps_its_instant(instant, zone):
    assert dates.instant(datetime.fromisoformat(dates.clock(instant, zone)), zone, instant) == instant


def test_a_stored_offset_becomes_a_zone_with_that_offset(tmp_path):
    database = {"GOLDBOARD_DATA": str(tmp_path), "DATABASE_URL": f"sqlite:///{tmp_path}/old.db"}
    env = os.environ | database | {"DJANGO_SETTINGS_MODULE": "leaderboard.settings"}
    names = subprocess.check_output([sys.executable, "-c", UPGRADE], env=env, text=True).split()
    assert names == ["AoE", "UTC", "UTC+05:30", "UTC-03:30"]
    offsets = [time_zones.get_zone(name).utcoffset(None) for name in names]
    assert offsets == [timedelta(minutes=minutes) for minutes in (-720, 0, 330, -210)]


def test_a_challenges_own_dates_are_on_the_timeline_and_move_in_the_feed():
    desk, title = Desk(factories.challenge()), "Papers; due, <i>论文</i>"
    desk.fill("new-milestone", title="Workshop", day="2099-08-01", time_zone="Pacific/Auckland")
    desk.fill("new-milestone", title=title, day="2099-05-01", clock="23:59")
    for path in ("", "-/dates/"):
        page = Client().get(f"/challenges/c/{path}").text
        assert page.index("&lt;i&gt;论文") < page.index("1 May 2099, 23:59 AoE") < page.index("1 Aug 2099<")
    assert feed()["A task: Workshop"].start == date(2099, 8, 1)
    before, key = feed()[f"A task: {title}"], Milestone.objects.first().public_id
    desk.fill("milestone", key, day="2099-05-08")
    after = feed()[f"A task: {title}"]
    assert (after["uid"], after.start) == (before["uid"], datetime(2099, 5, 9, 11, 59, 59, tzinfo=UTC))
    desk.press("delete-milestone", key)
    assert list(feed()) == ["A task: Test opens", "A task: Workshop"]


def test_only_its_team_sees_an_extension():
    challenge = factories.challenge(phase={"closes": factories.PAST + timedelta(days=1)})
    late, other = factories.player(challenge), factories.player(challenge, "Beta")
    Grant.objects.create(team=late.team, phase=challenge.phases.get(), closes=factories.FUTURE)
    seen = ["1 Jan 2100" in each.web.get("/challenges/c/-/dates/").text for each in (late, other)]
    assert seen == [True, False]


def test_titles_stay_text_in_the_feed():
    dated = {"title": "Due\r\nEND:VEVENT\x1b", "at": factories.FUTURE}
    factories.challenge(title="A; b, c\\d\nX-ADDED:1\rX-ADDED:2", milestones=[dated])
    feed = Client().get("/challenges/c/-/dates.ics").content
    assert rb"X-WR-CALNAME:A\; b\, c\\d X-ADDED:1 X-ADDED:2" in feed.splitlines()
    summaries = [event["summary"] for event in icalendar.Calendar.from_ical(feed).walk("VEVENT")]
    assert r"A; b, c\d X-ADDED:1 X-ADDED:2: Due END:VEVENT" in summaries
