"""Characters that a database cannot store, and texts too long for it, through every field of the API."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.http import Http404

from leaderboard.models import Entry, Run
from leaderboard.services.access.visibility import Viewer
from leaderboard.services.analyses import reports
from leaderboard.services.errors import UserError
from leaderboard.services.teams import accounts
from tests.support import factories, live_runs

TRACK = "/api/v1/challenges/c/tracks/main"
ODD = pytest.mark.parametrize("odd", ["a\0b", "a\ud800b", "x" * 6000], ids=["nul", "surrogate", "long"])


def sendable(text):
    """Outside JSON, a lone surrogate arrives as bytes that are not UTF-8."""
    return text.encode(errors="surrogatepass")


def assert_refused(response):
    assert response.status_code in (400, 404, 409, 422)
    assert response.json()["detail"]


@ODD
def test_an_entrys_details_are_refused(odd):
    player = factories.player(factories.challenge(entry_fields={"Data": ["no"]}))
    for fields in ({odd: "no"}, {"Data": odd}):
        assert_refused(player.post(fields=json.dumps(fields)))
    url = "/api/v1/entries/" + player.post(fields='{"Data": "no"}').json()["id"]
    for change in ({"name": odd}, {"description": odd}, {"fields": {odd: "no"}}, {"fields": {"Data": odd}}):
        assert_refused(player.api.patch(url, change, "application/json"))
    assert Entry.objects.values_list("name", "description", "fields").get() == ("", "", {"Data": "no"})


@pytest.mark.parametrize("field", ["name", "description", "phase"])
@pytest.mark.parametrize("odd", ["a\0b", "x" * 6000], ids=["nul", "long"])
def test_an_uploads_form_fields_are_refused(field, odd):
    assert_refused(factories.player(factories.challenge()).post(**{field: odd}))


@ODD
def test_query_parameters_are_refused(odd):
    player = factories.player(factories.challenge())
    player.submit()
    for name in ("phase", "sort", "field", "entries", "limit"):
        assert_refused(player.api.get(f"{TRACK}/leaderboard", {name: sendable(odd)}))


@pytest.mark.parametrize("name", ["a\0b.txt", "語" * 250 + ".txt", "C:\\runs\\a.txt", "..."])
def test_any_file_name_is_taken(name):
    player = factories.player(factories.challenge())
    for path in ("checks", "entries"):
        file = SimpleUploadedFile("a", factories.GOLD)
        file._name = name
        assert player.api.post(f"{TRACK}/{path}", {"file": file}).status_code == 202
    factories.work()
    entry = Entry.objects.get()
    assert entry.status == "scored"
    assert player.api.get(f"/api/v1/entries/{entry.public_id}/file").content == factories.GOLD


@ODD
def test_an_entrys_labels_are_scored_or_refused_and_never_fail(odd):
    gold = b"text,label\nwake me,alarm\nplay jazz,music\n"
    player = factories.player(
        factories.challenge(files={"gold.txt": gold}, tracks=[{"slug": "main", "task": "intent"}])
    )
    files = [gold.replace(b"alarm", sendable(odd)), gold.replace(b"label", sendable(odd))]
    for record in ({"label": odd}, {"facts": [["intent", odd]]}, {odd: "alarm"}):
        files.append("\n".join(json.dumps({"id": item} | record) for item in ("u1", "u2")).encode())
    for data in files:
        player.post(data, path="checks")
        entry = player.submit(data)
        assert entry.status in ("scored", "invalid")
        assert player.web.get(entry.get_absolute_url()).status_code == 200


@ODD
def test_a_runs_details_are_refused_and_no_answer_breaks_it(odd):
    team = factories.player(live_runs.challenge())
    for body in ({"name": odd}, {"description": odd}, {"url": odd}, {"starts": odd}, {"fields": {odd: odd}}):
        assert_refused(team.api.post(live_runs.RUNS, body, "application/json"))
    assert not Run.objects.exists()
    run = live_runs.start(team)
    turn, url = live_runs.act(team, run, "turn")["request"]["turn"], f"/api/v1/runs/{run.public_id}/answers"
    assert_refused(team.api.post(url, {"turn": odd, "answer": {}}, "application/json"))
    answer = {"turn": turn, "answer": {"frame_label": {odd: [odd]}}}
    assert team.api.post(url, answer, "application/json").status_code in (200, 400)
    live_runs.play(team, run)
    assert live_runs.outcome(team, run)["status"] == "scored"


def test_an_administrators_address_must_fit_its_column():
    with pytest.raises(UserError, match="254 characters"):
        accounts.make_administrator("a" * 250 + "@example.org")


@ODD
def test_a_report_on_such_a_phase_does_not_exist(odd):
    with pytest.raises(Http404):
        reports.start(Viewer(factories.challenge(), organizer=True), odd, [])
