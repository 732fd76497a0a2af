"""When work is done, done again, refused and cancelled."""

from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.test import Client
from django.utils import timezone

from leaderboard.models import Job
from leaderboard.services.analyses import jobs, parameters
from leaderboard.services.jobs.kinds import Queue, RunAnalysis
from tests.support import analyses, factories

ORACLE = f"{analyses.PAGES}/analyses/oracle/"


def test_a_new_entry_outdates_only_the_answers_that_read_it():
    _, (alpha, beta, gamma), (a, b, _) = analyses.contest()
    names = ["comparison", "gains", "corpus", "results"]
    for client in (Client(), alpha.api, beta.api):
        for name in names:
            analyses.answer(client, name)
    analyses.answer(Client(), "comparison", b=b.public_id, a=a.public_id)
    assert list(map(analyses.runs, names)) == [1, 1, 1, 1]
    gamma.submit(factories.prediction(0.8))
    assert len([analyses.answer(Client(), name) for name in names][-1]["rows"]) == 4
    assert list(map(analyses.runs, names)) == [1, 1, 1, 2]


def test_a_page_waits_for_the_workers_and_long_work_has_its_own_queue():
    analyses.release(analyses.contest()[0])
    address = f"{analyses.PAGES}/ensembles/"
    assert Client().get(f"{analyses.API}/ensemble").status_code == 202
    assert Client().get(address).text.count("hx-get") == 4
    factories.work(Queue.ANALYSIS)
    assert Client().get(address).text.count("hx-get") == 3
    factories.work(Queue.LONG)
    page = Client().get(address).text
    assert "hx-get" not in page
    assert "Held out" in page


def test_the_oracle_waits_to_be_asked_while_entries_still_come():
    boss = factories.logged_in(factories.organizer(analyses.contest()[0]))
    assert "Start the search" in analyses.settled(boss, ORACLE).text
    assert analyses.runs("oracle") == 0
    boss.post(f"{ORACLE}start/")
    assert "Held out" in analyses.settled(boss, ORACLE).text


def test_only_organizers_and_whoever_started_it_cancel():
    challenge, (alpha, beta, _), _ = analyses.contest()
    analyses.release(challenge)
    starter, other, boss = Client(), Client(), factories.logged_in(factories.organizer(challenge))

    def state():
        return other.get(f"{analyses.API}/oracle").json()["status"]

    assert "Cancel</button>" in starter.get(ORACLE).text
    assert "Cancel</button>" not in other.get(ORACLE).text
    other.post(f"{ORACLE}cancel/")
    assert state() == "waiting"
    starter.post(f"{ORACLE}cancel/")
    assert state() == "cancelled"
    assert "Start again" in other.get(ORACLE).text

    assert alpha.api.post(f"{analyses.API}/oracle").status_code == 202
    assert beta.api.delete(f"{analyses.API}/oracle").status_code == 403
    assert alpha.api.delete(f"{analyses.API}/oracle").json()["status"] == "cancelled"
    other.post(f"{ORACLE}start/")
    boss.post(f"{ORACLE}cancel/")
    assert (state(), analyses.runs("oracle")) == ("cancelled", 3)


def test_visitors_start_only_so_much_and_use_up_nobody_elses_share(monkeypatch):
    monkeypatch.setitem(jobs.LIMITS, RunAnalysis.kind, jobs.Limit(pending=2, hourly=3))
    challenge, (alpha, *_), _ = analyses.contest()

    def ask(client, number):
        return client.get(f"{analyses.API}/breakdown", {"min_support": number}).status_code

    assert [ask(Client(), n) for n in (1, 2, 3, 1)] == [202, 202, 429, 202]
    factories.work()
    assert [ask(Client(), n) for n in (3, 4, 1)] == [202, 429, 200]
    assert "Ask again later" in Client().get(f"{analyses.PAGES}/analyses/results/").text
    assert ask(alpha.api, 4) == 202
    assert "<table" in analyses.text(factories.logged_in(factories.organizer(challenge)), "analyses/results/")
    Job.objects.update(created=timezone.now() - jobs.HOUR)
    assert ask(Client(), 5) == 202


@pytest.mark.parametrize(
    ("name", "query", "cause"),
    [
        ("dialogues", {"page_size": 101}, "from 1 to 100"),
        ("dialogues", {"item": "x" * 201}, "at most 200 characters"),
        ("dialogues", {"eror": "any"}, "no parameter “eror”"),
        ("comparison", {"metric": "f2"}, "no metric"),
        ("ensemble", {"entry": "nobody"}, "no such entry"),
    ],
)
def test_a_bad_parameter_is_named_and_starts_no_work(name, query, cause):
    analyses.release(analyses.contest(["Alpha", "Beta"])[0])
    response = analyses.settled(Client(), f"{analyses.API}/{name}", **query)
    assert (response.status_code, analyses.runs(name)) == (400, 0)
    assert cause in response.json()["detail"]


def test_a_long_board_is_cut_to_its_top_and_says_so(monkeypatch):
    monkeypatch.setattr(parameters, "MOST_LISTED", 2)
    monkeypatch.setattr(parameters, "MOST_CHOSEN", 2)
    _, _, entries = analyses.contest()
    found = analyses.answer(Client(), "results")
    assert [row["team"] for row in found["rows"]] == ["Alpha", "Beta"]
    assert "the best 2 of 3 entries" in found["caption"]
    assert analyses.status(Client(), "breakdown", entry=[entry.public_id for entry in entries]) == 400


def test_old_answers_make_room_and_come_back_when_asked_for(monkeypatch, django_capture_on_commit_callbacks):
    monkeypatch.setitem(jobs.KEPT, RunAnalysis.kind, 1)
    analyses.contest()
    first = analyses.answer(Client(), "results")
    stored = Job.objects.get(kind=RunAnalysis.kind).output.key
    Job.objects.update(finished=timezone.now() - timedelta(hours=2))
    Client().get(f"{analyses.API}/corpus")
    with django_capture_on_commit_callbacks(execute=True):
        factories.work()
    assert not analyses.runs("results")
    assert not default_storage.exists(stored)
    assert analyses.answer(Client(), "results") == first
