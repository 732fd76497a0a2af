"""What the platform adds to each turn of a live run, in each mode, on a site with its own processes."""

import json
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import redirect_stdout
from io import StringIO
from itertools import pairwise
from pathlib import Path
from typing import Any

import msgspec

from benchmarks.measure import Measurement
from leaderboard.cli.client import Client
from leaderboard.cli.live import answer_all
from scoring.files import File
from tests.support import sites, trackers

AIM_SECONDS = 0.005
TURNS = 1000
# Turns in a session. A request carries its session so far, and DSTC4's sessions have about a thousand.
LENGTHS = (20, 1000)
REPLY = {"frame_label": {"INFO": ["Price"]}}


def _gold(sessions: int, length: int) -> bytes:
    def utterance(index: int) -> dict[str, Any]:
        segment = {"topic": "FOOD", "target_bio": "I" if index % 8 else "B"}
        said = {"speaker": "Guide", "transcript": f"then there is stall {index}, which most visitors like."}
        return {"utter_index": index, "segment_info": segment, **said, **REPLY}

    turns = list(map(utterance, range(length)))
    logs = {
        f"{session}/{kind}.json": json.dumps({"session_id": session, "utterances": turns}).encode()
        for session in range(sessions)
        for kind in ("log", "label")
    }
    return File.zipped("gold.zip", logs).data


def _bundle() -> bytes:
    golds = {f"{length}.zip": _gold(TURNS // length, length) for length in LENGTHS}
    tracks = [{"slug": f"t{n}", "title": "T", "task": "dst-segments", "live": True} for n in LENGTHS]
    phase = {"slug": "p", "opens": "2020-01-01T00:00:00Z", "scores": "public"}
    phase_gold = {"gold": {f"t{length}": f"{length}.zip" for length in LENGTHS}}
    manifest = {"slug": "c", "title": "C", "tracks": tracks, "phases": [phase | phase_gold]}
    return File.zipped("bundle.zip", golds | {"challenge.toml": msgspec.toml.encode(manifest)}).data


def _measure(site: sites.Site, mode: str, length: int) -> Measurement:
    """The time from one turn's arrival at a system that answers at once, to the next turn's."""
    arrivals: list[float] = []
    reply = json.dumps(REPLY).encode()

    def system(request: dict[str, Any]) -> Any:
        arrivals.append(time.perf_counter())
        return REPLY if mode == "client" else reply

    client = Client(site.url, site.team("c", f"{mode} {length}"), "c", f"t{length}")
    if mode == "client":
        made = client.request("POST", f"{client.track}/runs")
        answer_all(client, made["id"], system)
    else:
        with trackers.SERVERS[mode](system) as url:
            made = client.request("POST", f"{client.track}/runs", json={"url": url})
            client.outcome(made["entry"])
    assert client.outcome(made["entry"])["status"] == "scored"
    gaps = [later - earlier for earlier, later in pairwise(arrivals)]
    mean, median = statistics.mean(gaps), statistics.median(gaps)
    work = f"Live overhead per turn, {mode}, simulated sessions of {length:,} turns"
    result = f"mean {mean * 1000:.1f} ms, median {median * 1000:.1f} ms"
    return Measurement(work, result, "5 ms", mean <= AIM_SECONDS)


def run() -> Iterator[Measurement]:
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(StringIO()):
        bundle = Path(folder, "bundle.zip")
        bundle.write_bytes(_bundle())
        with sites.Site(Path(folder, "data"), GOLDBOARD_LIVE_NETWORKS="127.0.0.1") as site:
            site.run("import", bundle)
            site.start()
            measured = [_measure(site, mode, n) for mode in (*trackers.SERVERS, "client") for n in LENGTHS]
    yield from measured
