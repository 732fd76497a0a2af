"""A file with several columns of predictions: its sender chooses one, at no cost."""

import json
import re

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from leaderboard.cli import submit
from leaderboard.models import Entry, Job, Phase
from leaderboard.services.access import quotas
from leaderboard.services.bundles import export, load, source
from leaderboard.services.challenges import baselines
from leaderboard.services.errors import UserError
from leaderboard.services.gold import loading
from scoring.files import File
from tests.support import factories, relay

UPLOAD = "/challenges/c/main/upload/"
ROWS = [(f"sentence number {n}", ("music", "weather", "alarm")[n % 3]) for n in range(12)]
GOLD = "".join(f"{text},{label}\n" for text, label in [("text", "label"), *ROWS]).encode()
TWO_RUNS = ("text,run1,run2\n" + "".join(f"{text},music,{label}\n" for text, label in ROWS)).encode()


@pytest.fixture
def player():
    tracks = [{"slug": "main", "title": "Main", "task": "intent"}]
    challenge = factories.challenge(tracks=tracks, files={"gold.txt": GOLD}, phase={"max_entries": 2})
    return factories.player(challenge)


def upload(player, **fields):
    answer = player.web.post(UPLOAD, {"file": SimpleUploadedFile("runs.csv", TWO_RUNS), **fields})
    factories.work()
    return answer.url


def choose(client, url, column):
    """As the page's form does."""
    answer = client.post(url, {"column:intent": column}, follow=True)
    factories.work()
    return answer


def accuracy(entry):
    entry.refresh_from_db()
    return entry.result.metrics["private"]["accuracy"]


def left(player):
    return quotas.get_quota(player.team, factories.board(player.team.challenge)).total_left


@pytest.mark.parametrize(("column", "expected"), [("run1", 1 / 3), ("run2", 1)])
def test_a_team_picks_a_column_on_the_page_and_spends_one_entry(player, column, expected):
    url = upload(player, name="Mine")
    page = player.web.get(url).text
    assert re.findall(r'name="column:intent" value="(\w+)"', page) == ["run1", "run2"]
    assert ("<code>weather</code>" in page, left(player)) == (True, 2)
    for _click in range(2):
        choose(player.web, url, column)
    entry = Entry.objects.get()
    assert (accuracy(entry), entry.name, left(player)) == (pytest.approx(expected), "Mine", 1)


def test_a_scored_entry_cannot_try_another_column(player):
    url = upload(player)
    assert "Choose one of the listed" in choose(player.web, url, "text").text
    choose(player.web, url, "run1")
    assert "no column left to choose" in choose(player.web, url, "run2").text
    assert accuracy(Entry.objects.get()) == pytest.approx(1 / 3)


def test_a_column_cannot_be_chosen_after_the_deadline_or_by_others(player):
    url, challenge = upload(player), player.team.challenge
    assert choose(factories.player(challenge, "Beta").web, url, "run2").status_code == 404
    organizer = factories.logged_in(factories.organizer(challenge))
    factories.assert_refused(choose(organizer, url, "run2"), 403, "Only those who sent")
    Phase.objects.update(closes=factories.PAST)
    assert "This phase closed" in choose(player.web, url, "run2").text
    assert Entry.objects.get().status == "invalid"


def test_the_choice_holds_for_corrected_gold_analyses_and_exports(player, tmp_path):
    choose(player.web, upload(player), "run2")
    challenge, entry = player.team.challenge, Entry.objects.get()
    factories.correct(challenge, GOLD.replace(b"number 0,music", b"number 0,alarm"))
    assert accuracy(entry) == pytest.approx(11 / 12)
    assert "'run2'" in loading.open_gold(factories.board(challenge).current).read(entry).notes[0]
    with (tmp_path / "export.zip").open("wb") as stream:
        export.write(challenge, stream)
    with source.opened(tmp_path / "export.zip") as opened:
        copy = load.load(opened, slug="copy")
    factories.work()
    assert accuracy(Entry.objects.get(team__challenge=copy)) == pytest.approx(11 / 12)


def test_the_free_check_asks_too(player):
    url = upload(player, check="")
    again = choose(player.web, url, "run2").redirect_chain[-1][0]
    page = player.web.get(again).text
    assert ("The file is valid" in page, "run2" in page, Entry.objects.count()) == (True, True, 0)
    default_storage.delete(Job.objects.filter(kind="check").earliest("pk").arguments["path"])
    assert "Please choose it again" in choose(player.web, url, "run1").text


def test_an_organizer_chooses_for_a_baseline(player):
    challenge = player.team.challenge
    user = factories.organizer(challenge)
    entry = baselines.enter(factories.board(challenge), File("runs.csv", TWO_RUNS), None, "", True, user)
    factories.work()
    web = factories.logged_in(user)
    assert 'value="run2"' in web.get(entry.get_absolute_url()).text
    choose(web, entry.get_absolute_url(), "run2")
    assert accuracy(entry) == 1


@pytest.mark.parametrize("path", ["entries", "checks"])
def test_the_api_reports_the_candidates_and_takes_the_choice(player, path):
    def outcome(**fields):
        made = player.post(TWO_RUNS, path=path, headers={"Idempotency-Key": "k"}, **fields).json()
        factories.work()
        return player.api.get(f"/api/v1/{path}/{made['id']}").json()

    candidates = [
        {"column": "run1", "sample": ["music"] * 3},
        {"column": "run2", "sample": ["music", "weather", "alarm"]},
    ]
    assert outcome()["questions"] == [{"role": "intent", "candidates": candidates}]
    assert "run3" in outcome(columns='{"intent": "run3"}')["errors"][0]
    for column in ("run1", "run2"):
        found = outcome(columns=json.dumps({"intent": column}))
        assert (found["errors"], found["questions"], column in found["notes"][0]) == ([], [], True)
    refused = player.post(TWO_RUNS, path=path, columns='{"intent": "\\u0000"}')
    factories.assert_refused(refused, 400, "characters of text")


def test_the_command_prints_the_option_that_chooses_each_column(player, monkeypatch, tmp_path, capsys):
    relay.connect(monkeypatch, player)
    (tmp_path / "runs.csv").write_bytes(TWO_RUNS)
    words = ("c", "main", tmp_path / "runs.csv", "http://testserver", "token")
    with pytest.raises(UserError, match="--entry-column intent=run2    first values: 'music', 'weather'"):
        submit.submit(*words, as_json=True)
    assert json.loads(capsys.readouterr().out)["questions"][0]["role"] == "intent"
    submit.submit(*words, entry_column=["intent=run2"])
    assert accuracy(Entry.objects.get()) == 1
