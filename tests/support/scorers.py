"""Custom tracks, and the real scorer, run in the test's own process against Django's test client."""

import sys
from pathlib import Path

import httpx
from django.test import Client

from leaderboard.scorer.programs import Command
from leaderboard.scorer.running import Runner
from leaderboard.scorer.session import Session
from leaderboard.scorer.site import Site
from leaderboard.services.scorers import tokens
from tests.support import factories

EXAMPLE = Path(__file__).parents[2] / "examples" / "scorer.py"
ERROR = {"name": "error", "title": "Error rate", "lower_is_better": True}
TRACK = {"slug": "main", "title": "Main", "task": "custom", "metrics": [ERROR]}
ITEMS = 40

# An entry is a line of Python, so that one program can behave in every way.
OBEYING = """
import os, sys, time
from pathlib import Path
source, target = map(Path, sys.argv[-2:])
def write(name, text): (target / name).write_text(text)
exec(next((source / "res").iterdir()).read_text())
"""


def transcripts(wrong=0):
    """Of four characters each. The first `wrong` have one wrong."""
    return "".join(f"t{n}\t{'x' if n < wrong else 'a'}b{n:02}\n" for n in range(ITEMS)).encode()


def challenge(track=None, files=None, **changes):
    files = {"gold.txt": transcripts()} | (files or {})
    return factories.challenge(tracks=[TRACK | (track or {})], files=files, **changes)


def script(folder, text=OBEYING, name="score.py"):
    (folder / name).write_text(text)
    return folder / name


def api(challenge):
    return Client(headers={"Authorization": f"Bearer {tokens.issue(challenge, 'Test', None)}"})


def _answer(request):
    factories.work()
    response = Client().generic(
        request.method,
        request.url.raw_path.decode(),
        request.read(),
        request.headers.get("Content-Type", ""),
        headers={"Authorization": request.headers["Authorization"]},
    )
    return httpx.Response(response.status_code, headers=dict(response.headers), content=response.content)


def connect(challenge, track="main", phase=None):
    site = Site("http://testserver", tokens.issue(challenge, "Test", None), challenge.slug, track, phase)
    site._http = httpx.Client(
        transport=httpx.MockTransport(_answer), headers=site._http.headers, params=site._http.params
    )
    return site


def run(challenge, path=EXAMPLE, *, ref=None, seconds=60, **where):
    """As `goldboard scorer --once`, with the site's workers running too."""
    runner = Runner(Command([sys.executable, str(path)]), seconds, ref)
    Session(connect(challenge, **where), runner).serve(once=True)
    factories.work()
