"""`goldboard scorer` and a real site, either of which may be killed."""

import os
import signal
import sys
from contextlib import suppress

from tests.support import factories, scorers, sites
from tests.support.sites import GOLDBOARD, eventually

HELD = """
Path({started!r}).write_text(str(os.getpid()))
while Path({hold!r}).exists():
    time.sleep(0.05)
write("scores.txt", "error: {score}")
"""


def test_nothing_is_lost_when_the_scorer_or_the_site_is_killed(tmp_path):
    bundle = factories.bundle_folder(tmp_path / "bundle", tracks=[scorers.TRACK])
    hold, started = tmp_path / "hold", tmp_path / "started"
    with sites.Site(tmp_path / "data", **sites.SHORT_LEASE) as site:
        *_, team, scorer = site.run_all(("import", bundle), ("team", "c", "Alpha"), ("scorer-token", "c"))
        team, token = team.splitlines()[-1], scorer.splitlines()[-1]
        site.start()
        words = ["scorer", "--url", site.url, "c", "main"]
        program = ["--", sys.executable, str(scorers.script(tmp_path))]

        def begin(score):
            hold.touch()
            started.unlink(missing_ok=True)
            code = HELD.format(started=str(started), hold=str(hold), score=score)
            entry = site.upload("c", "main", team, code.encode()).json()["id"]
            eventually(started.exists)
            return entry

        running = site.spawn([GOLDBOARD, *words, *program], GOLDBOARD_TOKEN=token, TMPDIR=str(tmp_path))
        try:
            first = begin(1)
            site.kill()
            hold.unlink()
            site.start()
            assert site.outcome(first, team)["metrics"] == {"error": 1}

            second = begin(2)
            running.kill()
            hold.unlink()
            site.run(*words, "--once", *program, GOLDBOARD_TOKEN=token)
            assert site.get(f"entries/{second}", team)["metrics"] == {"error": 2}
        finally:
            hold.unlink(missing_ok=True)
            with suppress(ProcessLookupError):
                os.killpg(running.pid, signal.SIGKILL)
            running.wait()
        rows = site.get("challenges/c/tracks/main/leaderboard?entries=all")["rows"]
        assert [row["entry"] for row in rows] == ["entry1", "entry2"]
