"""A correction of the gold on a running site, from its upload until the board shows it."""

import random
import time
from collections.abc import Iterator

import msgspec

from benchmarks.large import as_csv
from benchmarks.measure import Measurement
from benchmarks.served import count_cpu_seconds, drain, empty, seed
from scoring.files import File

ENTRIES, TEAMS, ITEMS, INTENTS = 1_000, 20, 200, 10
AIM = 15


def simulate(errors: float, number: int) -> bytes:
    chance = random.Random(number)
    return as_csv("", [f"i{(item + (chance.random() < errors)) % INTENTS}" for item in range(ITEMS)]).data


def write_bundle(size: int) -> bytes:
    phase = {"slug": "test", "opens": "2020-01-01T00:00:00Z", "scores": "public", "gold": {"t": "gold.csv"}}
    manifest = {
        "format": 2,
        "slug": "c",
        "title": "Corrected",
        "tracks": [{"slug": "t", "task": "intent", "inputs": "published"}],
        "phases": [phase],
        "entries": [
            {"team": f"Team {n % TEAMS}", "track": "t", "phase": "test", "file": f"{n}.csv"}
            for n in range(size)
        ],
    }
    files = {f"{n}.csv": simulate(0.2, n) for n in range(size)}
    files |= {"gold.csv": simulate(0, 0), "challenge.toml": msgspec.toml.encode(manifest)}
    return File.zipped("", files).data


def run(size: int = ENTRIES) -> Iterator[Measurement]:
    with empty() as site:
        bundle, corrected = site.data.with_suffix(".zip"), site.data.with_suffix(".csv")
        bundle.write_bytes(write_bundle(size))
        corrected.write_bytes(simulate(0.05, size))
        site.load(bundle)
        drain(site.start(), "scoring", "analysis", pause=0.5)
        board = "challenges/c/tracks/t/leaderboard"
        old = site.get(board)["rows"]
        start, before = time.perf_counter(), count_cpu_seconds(site)
        used = seed(site, "correct", "c", corrected)
        drain(site, "analysis", pause=0.5)
        taken, used = time.perf_counter() - start, used + count_cpu_seconds(site) - before
        assert site.get(board)["rows"] != old
    work = f"Re-scoring {size:,} simulated entries of {ITEMS} items, with the board's new statistics"
    yield Measurement(work, f"{used:.1f} CPU-seconds, in {taken:.1f} s", f"{AIM} CPU-seconds", used <= AIM)
