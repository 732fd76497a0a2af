"""`goldboard submit` and the server's commands, against the site in this process."""

from functools import partial

import httpx
import pytest
from django.core.files.storage import default_storage

from leaderboard.cli import manage, submit
from leaderboard.models import Entry, Job
from leaderboard.services.errors import UserError
from scoring.problems import InputError
from tests.support import factories

URL = "http://testserver"


@pytest.fixture
def backlog(monkeypatch):
    """A site whose workers get to nothing until an entry has been made."""
    player = factories.player(factories.challenge())

    def relay(request):
        if Entry.objects.exists():
            factories.work()
        kind = request.headers.get("Content-Type", "")
        key = {"Idempotency-Key": request.headers.get("Idempotency-Key", "")}
        answer = player.api.generic(request.method, request.url.path, request.read(), kind, headers=key)
        return httpx.Response(answer.status_code, json=answer.json())

    monkeypatch.setattr(httpx, "Client", partial(httpx.Client, transport=httpx.MockTransport(relay)))
    monkeypatch.setattr(submit, "CHECK_SECONDS", 0)


@pytest.fixture
def prepared(monkeypatch):
    monkeypatch.setattr(manage, "prepare", lambda: None)
    return factories.challenge()


def test_submit_does_not_let_a_waiting_check_hold_up_the_entry(backlog, tmp_path, capsys):
    (tmp_path / "entry.txt").write_bytes(factories.GOLD)
    submit.submit("c", "main", tmp_path / "entry.txt", URL, "token")
    assert "1.0000" in capsys.readouterr().out
    assert Job.objects.get(kind="check").finished > Entry.objects.get().received


def test_submit_says_that_a_file_was_sent_before_and_keeps_its_new_name(backlog, tmp_path, capsys):
    (tmp_path / "entry.txt").write_bytes(factories.GOLD)
    for name in ("Old", "New"):
        submit.submit("c", "main", tmp_path / "entry.txt", URL, "token", name=name)
        assert ("no new entry was made" in capsys.readouterr().err) == (name == "New")
    assert Entry.objects.get().name == "New"


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"url": "task.example.org"}, "not a site's address"),
        ({"url": "http://testserver:port"}, "not a site's address"),
        ({"token": "gb_one\ngb_two"}, "GOLDBOARD_TOKEN"),
        ({"name": "caf\udce9"}, "not valid text"),
    ],
)
def test_submit_names_what_was_mistyped(backlog, tmp_path, given, message):
    (tmp_path / "entry.txt").write_bytes(factories.GOLD)
    with pytest.raises(UserError, match=message):
        submit.submit("c", "main", tmp_path / "entry.txt", **{"url": URL, "token": "token"} | given)


@pytest.mark.parametrize("words", [("c", "caf\udce9"), ("caf\udce9", "Alpha")])
def test_a_team_is_not_added_under_a_name_that_is_no_text(prepared, words):
    with pytest.raises(UserError, match="not valid text"):
        manage.team(*words)
    assert not prepared.teams.exists()


def test_a_failed_export_leaves_the_earlier_one_and_no_copy_of_the_gold(prepared, tmp_path):
    out = tmp_path / "out.zip"
    out.write_bytes(b"earlier")
    default_storage.delete(factories.board(prepared).test_set.layout.key)
    with pytest.raises(UserError, match="stored files cannot be read"):
        manage.export("c", out)
    assert (list(tmp_path.iterdir()), out.read_bytes()) == ([out], b"earlier")
    with pytest.raises(InputError, match="cannot be written"):
        manage.export("c", tmp_path / "absent" / "out.zip")
