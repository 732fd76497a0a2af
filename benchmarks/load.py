"""The site under load, with real processes and real entries.

It runs `goldboard serve`. With GOLDBOARD_LOAD=production, it runs the compose file's services instead.
"""

import gzip
import shutil
import time
from collections.abc import Iterator
from itertools import cycle, islice

from benchmarks.measure import Measurement
from benchmarks.served import DSTC5, INTENT, SLOTS, Track, drain, imported, p95, seed, wrk
from tests.support.reference import DATA
from tests.support.sites import Site

SCORERS = "--queues scoring"
BACKLOG = 70
WARM_UP = 10


def to_outcome(site: Site, track: Track, token: str, data: bytes, expected: str = "scored") -> float:
    start = time.perf_counter()
    status = site.outcome(track.upload(site, token, data), token)["status"]
    assert status == expected, status
    return time.perf_counter() - start


def restart(site: Site, token: str) -> Iterator[Measurement]:
    site.kill()
    start = time.perf_counter()
    site.start()
    up = time.perf_counter() - start
    first = to_outcome(site, SLOTS, token, SLOTS.entries[0])
    yield Measurement("Start, until `/healthz` answers", f"{up:.1f} s")
    yield Measurement("The first upload after that, to its score", f"{first:.2f} s", "under 1 s", first < 1)


def idle(site: Site, name: str, track: Track, token: str) -> Iterator[Measurement]:
    times = []
    for data in islice(cycle(track.entries), 20):
        drain(site, "scoring", "analysis")
        times.append(to_outcome(site, track, token, data))
    result = f"p95 {p95(times):.2f} s, median {sorted(times)[10]:.2f} s"
    yield Measurement(f"Upload to score, idle site, {name}", result, "p95 under 0.5 s", p95(times) < 0.5)


def bombs(site: Site, token: str) -> Iterator[Measurement]:
    files = (gzip.compress(bytes(2**24)) * 200, b"[" * 10**6, b"a" * 50 * 2**20)
    worst = max(to_outcome(site, DSTC5, token, data, "invalid") for data in files)
    work = "Upload to refusal: 3 GB in a gzip, JSON a million deep, a 50 MB line"
    yield Measurement(work, f"at most {worst:.2f} s", "under 2 s", worst < 2)


def big_board(site: Site, token: str) -> Iterator[Measurement]:
    session = seed(site, "crowd", INTENT.challenge, INTENT.slug, 500, 10_000)
    api = f"/api/v1/challenges/{INTENT.challenge}/tracks/{INTENT.slug}/leaderboard"
    first = site.http.get(INTENT.page).raise_for_status().elapsed.total_seconds()
    work = "Board of 500 teams and 10,000 entries: first view after a change"
    yield Measurement(work, f"{1000 * first:.0f} ms", "100 ms", first <= 0.1)
    if not shutil.which("wrk"):
        return
    member = f"Cookie: sessionid={session}"
    for who, path, connections, headers, least in [
        ("8 visitors", INTENT.page, 8, [], 500),
        ("8 visitors, by API", api, 8, [], 500),
        ("a member", INTENT.page, 1, [member], 0),
        ("a member, all entries by team", f"{INTENT.page}?entries=all&sort=team&page=100", 1, [member], 0),
        ("a team, by API", api, 1, [f"Authorization: Bearer {token}"], 0),
    ]:
        wrk(site, path, 8, 1, *headers)
        rate, slow = wrk(site, path, connections, 2, *headers)
        aim = "p95 under 50 ms" + (f", {least} a second" if least else "")
        result = f"p95 {1000 * slow:.0f} ms, {rate:.0f} a second"
        yield Measurement(f"That board, for {who}", result, aim, slow < 0.05 and rate >= least)


def scaling(site: Site, tokens: list[str]) -> Iterator[Measurement]:
    """One worker and two take turns, and each counts with its best round."""
    rates: dict[int, list[float]] = {1: [], 2: []}
    uploads = zip(cycle(tokens), cycle(DSTC5.entries))
    drain(site, "scoring", "analysis", "long")
    with site.paused("--queues analysis"):
        for workers in 3 * list(rates):
            with site.paused(SCORERS, slice(workers, None)):
                with site.paused(SCORERS, slice(workers)):
                    for token, data in islice(uploads, BACKLOG):
                        DSTC5.upload(site, token, data)
                drain(site, "scoring", pause=1)
            rates[workers].append(seed(site, "scoring_rate", BACKLOG - WARM_UP))
    one, two = map(max, rates.values())
    result = f"{two / one:.2f}×: {two:.0f} against {one:.0f} entries a second"
    yield Measurement(
        f"Two workers against one, draining {BACKLOG} DSTC5 entries", result, "1.7×", two >= 1.7 * one
    )


def run() -> Iterator[Measurement]:
    if not DATA.is_dir():
        return
    with imported() as site:
        tokens = {track.challenge: seed(site, "teams", track.challenge, 50) for track in (SLOTS, DSTC5)}
        nlpcc, dstc5 = (each[0] for each in tokens.values())
        drain(site.start(), "scoring", "analysis")
        yield from restart(site, nlpcc)
        yield from idle(site, "NLPCC slots", SLOTS, nlpcc)
        yield from idle(site, "DSTC5", DSTC5, dstc5)
        yield from bombs(site, dstc5)
        yield from big_board(site, nlpcc)
        yield from scaling(site, tokens[DSTC5.challenge])
