"""The last seconds before a deadline: real entries from many teams, with readers and an oracle.

It runs `goldboard serve`. With GOLDBOARD_LOAD=production, it runs the compose file's services instead.
"""

import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice

from benchmarks.measure import Measurement
from benchmarks.served import (
    DSTC5,
    IS_PRODUCTION,
    SLOTS,
    count_cpu_seconds,
    drain,
    imported,
    p95,
    pending,
    seed,
)
from tests.support.reference import DATA
from tests.support.sites import Site

ENTRIES = 500 if IS_PRODUCTION else 1_000
AIM = 30
SENT_WITHIN = 10
TRACKS = (SLOTS, DSTC5)
TEAMS_EACH = 50
READERS = 10


def rush(site: Site, tokens: dict[str, list[str]], size: int) -> Measurement:
    """Half of the teams enter each challenge."""
    entries = {track: cycle(track.entries) for track in TRACKS}
    teams = [(track, tokens[track.challenge][team]) for team in range(TEAMS_EACH) for track in TRACKS]
    uploads = [(track, token, next(entries[track])) for track, token in islice(cycle(teams), size)]
    seed(site, "oracles", DSTC5.challenge)
    over, reads = threading.Event(), []

    def read(number: int) -> None:
        while not over.wait(1):
            reads.append(site.http.get(TRACKS[number % 2].page).raise_for_status().elapsed.total_seconds())

    def send(number: int) -> str:
        track, token, data = uploads[number]
        time.sleep(max(0, start + SENT_WITHIN * number / size - time.perf_counter()))
        return track.upload(site, token, data)

    with ThreadPoolExecutor(READERS + TEAMS_EACH) as threads:
        start, before = time.perf_counter(), count_cpu_seconds(site)
        readers = [threads.submit(read, number) for number in range(READERS)]
        try:
            sent = set(threads.map(send, range(size)))
            taken = time.perf_counter() - start
            oracle = pending(site, "long")
            drain(site, "scoring", pause=0.5)
            done, used = time.perf_counter() - start, count_cpu_seconds(site) - before
        finally:
            over.set()
        for reader in readers:
            reader.result()
    scored = sum(
        entry["id"] in sent and entry["status"] == "scored"
        for track, token in teams
        for entry in site.get(f"challenges/{track.challenge}/tracks/{track.slug}/entries", token)["entries"]
    )
    return Measurement(
        f"{size:,} entries from {len(teams)} teams within {SENT_WITHIN} s, with {READERS} readers and "
        + ("an oracle running" if oracle else "an oracle that ended early"),
        f"no error; all taken after {taken:.1f} s, {scored:,} scored after {done:.1f} s; "
        f"{1000 * used / size:.0f} CPU-ms an entry; readers' p95 {1000 * p95(reads):.0f} ms",
        f"all scored within {AIM} s",
        scored == size and done <= AIM,
    )


def run(size: int = ENTRIES) -> Iterator[Measurement]:
    if not DATA.is_dir():
        return
    with imported() as site:
        tokens = {track.challenge: seed(site, "teams", track.challenge, TEAMS_EACH) for track in TRACKS}
        drain(site.start(), "scoring", "analysis")
        yield rush(site, tokens, size)
