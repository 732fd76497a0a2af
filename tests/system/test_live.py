"""Live runs on a real site, through bad connections and a crash."""

import json
import os
import subprocess
import threading
import time
from contextlib import ExitStack
from itertools import count
from pathlib import Path

import httpx
import msgspec
import pytest
from playwright.sync_api import expect

from scoring.files import File
from tests.support import browsers, factories, reference, sites, trackers

pytestmark = reference.needs_reference_data

TOUR = reference.DATA / "tour"
ROOT = Path(__file__).resolve().parents[2]
REPLY_SECONDS = 0.4
TASKS = {
    "state": {"task": "dst-segments"},
    "slu": {"task": "slu", "role": "guide", "options": {"unit": "utterance"}},
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The tour twice: as the live challenge "live", and as "files"."""
    folder = tmp_path_factory.mktemp("live")
    settings = {
        "GOLDBOARD_LIVE_NETWORKS": "127.0.0.1",
        "GOLDBOARD_LIVE_REPLY_MS": f"{REPLY_SECONDS * 1000:.0f}",
        **sites.SHORT_LEASE,
    }
    data = {"gold.zip": File.read(TOUR / "gold").data, "ontology.json": (TOUR / "ontology.json").read_bytes()}
    with sites.Site(folder / "data", **settings) as made:
        for slug in ("live", "files"):
            shared = {"ontology": "ontology.json", "live": slug == "live"}
            manifest = {
                "slug": slug,
                "title": slug,
                "registration": "open",
                "tracks": [{"slug": name, "title": name, **task, **shared} for name, task in TASKS.items()],
                "phases": [factories.PHASE | {"gold": dict.fromkeys(TASKS, "gold.zip")}],
            }
            bundle = File.zipped("bundle.zip", data | {"challenge.toml": msgspec.toml.encode(manifest)})
            (folder / f"{slug}.zip").write_bytes(bundle.data)
        teams = [("live", name) for name in ("A", "B", "C", "D", "Terminal")] + [("files", "Files")]
        tokens = made.load(folder / "live.zip", folder / "files.zip", teams=teams)
        made.tokens = {name: token for (_, name), token in zip(teams, tokens, strict=True)}
        yield made.start()


def as_a_file(task):
    sessions = []
    for path in sorted(TOUR.glob("gold/*/log.json")):
        log = json.loads(path.read_text())
        said = [utterance["transcript"] for utterance in log["utterances"]]
        answers = [
            {"utter_index": utterance["utter_index"], **trackers.predict(task, said[: place + 1])}
            for place, utterance in enumerate(log["utterances"])
        ]
        sessions.append({"session_id": log["session_id"], "utterances": answers})
    return json.dumps({"sessions": sessions}).encode()


class BadLine:
    """Drops or stalls the first request for every tenth turn. From halfway it crawls until the crash."""

    def __init__(self, crashed):
        self.crashed, self.halfway = crashed, threading.Event()
        self.turns, self.faults = set(), count()

    def __call__(self, request):
        turn = request.get("turn") or f"{request['session_id']}:{request['utter_index']}"
        if turn in self.turns:
            return
        self.turns.add(turn)
        if len(self.turns) > 250:
            self.halfway.set()
            self.crashed.wait(REPLY_SECONDS / 2)
        if len(self.turns) % 10 == 0:
            if next(self.faults) % 3:
                raise trackers.Drop
            time.sleep(REPLY_SECONDS * 1.5)


def relay(site, line):
    """Stands between `goldboard live` and the site, and loses requests on the way there and back."""

    def respond(handler):
        asked = json.loads(handler.body) if handler.path.endswith("/answers") else None
        on_the_way_back = len(line.turns) // 10 % 2
        if asked and not on_the_way_back:
            line(asked)
        headers = {name: handler.headers.get(name, "") for name in ("Authorization", "Content-Type")}
        try:
            reply = site.http.request(handler.command, handler.path, content=handler.body, headers=headers)
        except httpx.TransportError as error:
            raise trackers.Drop from error
        if asked and on_the_way_back:
            line(asked)
        handler.reply(reply.content, reply.status_code, **{"Content-Type": "application/json"})

    return trackers.raw_http(respond)


def test_every_mode_scores_as_the_same_predictions_in_a_file_despite_faults_and_a_crash(site):
    crashed = threading.Event()
    called = [("http", "state"), ("websocket", "state"), ("websocket", "slu")]
    lines = [BadLine(crashed) for _ in range(4)]
    tokens = [site.tokens[name] for name in ("A", "B", "C", "D")]
    with ExitStack() as stack:
        port = stack.enter_context(relay(site, lines[3]))
        command = [sites.GOLDBOARD, "live", "live", "state", "tests.support.trackers:stateful", "--json"]
        command += ["--url", f"http://127.0.0.1:{port}", "--timeout", str(REPLY_SECONDS)]

        def client():
            env = os.environ | {"GOLDBOARD_TOKEN": tokens[3]}
            process = stack.enter_context(
                subprocess.Popen(command, cwd=ROOT, env=env, stdout=subprocess.PIPE)
            )
            stack.callback(process.kill)
            return process

        first = client()
        runs = []
        for (mode, track), line, token in zip(called, lines, tokens, strict=False):
            url = stack.enter_context(trackers.SERVERS[mode](line))
            path, headers = (
                f"/api/v1/challenges/live/tracks/{track}/runs",
                {"Authorization": f"Bearer {token}"},
            )
            runs.append(site.http.post(path, json={"url": url}, headers=headers).raise_for_status().json())

        sites.eventually(lambda: all(line.halfway.is_set() for line in lines))
        site.kill()
        first.kill()
        assert all(len(line.turns) < runs[0]["turns"] for line in lines)
        crashed.set()
        site.start()
        second = client()
        outcomes = [site.outcome(run["entry"], token) for run, token in zip(runs, tokens, strict=False)]
        outcomes.append(json.loads(second.communicate(timeout=90)[0]))

    token, files = site.tokens["Files"], {}
    for track, options in TASKS.items():
        entry = site.upload("files", track, token, as_a_file(options["task"]), "entry.json").json()
        files[track] = site.outcome(entry["id"], token)["metrics"]
        assert any(0 < score < 1 for score in files[track].values())
    assert [each["metrics"] for each in outcomes] == [
        files[track] for track in ("state", "state", "slu", "state")
    ]
    assert [next(line.faults) for line in lines] == [runs[0]["turns"] // 10] * 4


def test_the_command_tests_a_function_explains_mistakes_and_spends_one_run(site, tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(
        "def late(request): return {'frame_label': 7 if request['history'] else {}}"
    )
    monkeypatch.chdir(tmp_path)
    token = site.tokens["Terminal"]

    def live(function, *options, status=0):
        words = ["live", "live", "state", function, "--url", site.url, *options]
        return site.run(*words, status=status, GOLDBOARD_TOKEN=token, PYTHONPATH=str(ROOT / "examples"))

    assert "has no function" in live("mine.py:absent", status=1)
    assert "every invented turn" in live("team_server:answer", "--test")
    assert "frame_label has another shape" in live("mine:late", status=1)
    scores = live("team_server:answer")
    assert "f1_s2" in scores
    assert live("team_server:answer") == scores
    assert "used all 1" in live("team_server:answer", "--again", status=1)


def test_a_team_tests_its_endpoint_and_runs_it_in_a_browser(site, browser):
    page = browser.person(site)
    page.goto("/challenges/live/-/team/")
    browsers.sign_up(page, "live@example.org")
    page.get_by_label("Team name").fill("Browser")
    page.locator("main").get_by_role("button", name="Create team").click()
    page.goto("/challenges/live/state/")
    page.get_by_role("link", name="Start a run").click()

    with trackers.http() as url:
        page.get_by_label("Your server's address").fill(url)
        page.get_by_role("button", name="Test my endpoint").click()
        expect(page.get_by_text("answered every invented turn")).to_be_visible()
        page.get_by_role("link", name="Back to live runs").click()
        browsers.sound(page)
        page.get_by_role("button", name="Start the run").click()
        expect(page.get_by_role("link", name="See the entry")).to_be_visible()
    browsers.sound(page)
    page.get_by_role("link", name="See the entry").click()
    expect(page.get_by_role("region", name="Scores")).to_be_visible()
