"""What the site and `goldboard scorer` add to a scoring program's own time, from upload to score."""

import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Measurement
from tests.support.sites import GOLDBOARD, Site

AIM = 0.5
ITEMS = 5000
ENTRIES = 12
EXAMPLE = Path(__file__).parents[1] / "examples" / "scorer.py"
BUNDLE = """
slug = "c"
title = "Transcripts"
tracks = [{ slug = "t", task = "custom", metrics = [{ name = "error", lower_is_better = true }] }]

[[phases]]
slug = "test"
opens = 2020-01-01T00:00:00Z
scores = "public"
max_daily = "unlimited"
gold = { t = "gold.tsv" }
"""
# It notes how long the example takes, with the start of its Python.
TIMED = """
import subprocess, sys, time
start = time.perf_counter()
subprocess.run([sys.executable, {example!r}, *sys.argv[1:]], check=True)
open({times!r}, "w").write(str(time.perf_counter() - start))
"""


def transcripts(every: int) -> bytes:
    return "".join(
        f"u{n}\tthe {'right' if n % every else 'wrong'} words {n}\n" for n in range(ITEMS)
    ).encode()


def run() -> Iterator[Measurement]:
    with tempfile.TemporaryDirectory() as name, Site(Path(name, "data")) as site:
        bundle, times = Path(name, "bundle"), Path(name, "seconds")
        bundle.mkdir()
        (bundle / "challenge.toml").write_text(BUNDLE)
        (bundle / "gold.tsv").write_bytes(transcripts(ITEMS))
        printed = site.run_all(("import", bundle), ("team", "c", "A"), ("scorer-token", "c"))
        team, token = (text.splitlines()[-1] for text in printed[1:])
        site.start()
        program = [sys.executable, "-I", "-c", TIMED.format(example=str(EXAMPLE), times=str(times))]
        words = [GOLDBOARD, "scorer", "--url", site.url, "c", "t", "--", *program]
        scorer, added = site.spawn(words, GOLDBOARD_TOKEN=token), []
        try:
            for number in range(ENTRIES + 1):
                data, start = transcripts(number + 2), time.perf_counter()
                entry = site.upload("c", "t", team, data).json()["id"]
                status = site.outcome(entry, team)["status"]
                assert status == "scored", status
                added.append(time.perf_counter() - start - float(times.read_text()))
                time.sleep(0.5)  # As between real entries, the board's statistics are done first.
        finally:
            scorer.terminate()
            scorer.wait()
        site.log.unlink()  # Or it would be printed into the table.
    median = statistics.median(added[1:])  # The first waits for the scorer to start.
    work = f"Upload to score with `goldboard scorer`, {ITEMS:,} items, beyond the program's own time"
    yield Measurement(work, f"{median:.2f} s", f"{AIM} s", median <= AIM)
