"""What the platform adds to each turn of a live run, in each mode, on a site with its own processes."""

import json
import random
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
from leaderboard.cli.live import answer_all
from leaderboard.client import Client
from leaderboard.services.demo import tour
from scoring.files import File
from tests import running, trackers

AIM_SECONDS = 0.005
REPLY = {"frame_label": {"INFO": ["Price"]}}


def _bundle() -> bytes:
    track = {"slug": "t", "title": "T", "task": "dst-segments", "ontology": "ontology.json", "live": True}
    phase = {"slug": "p", "opens": "2020-01-01T00:00:00Z", "scores": "public", "gold": {"t": "gold.zip"}}
    files = {
        "challenge.toml": msgspec.toml.encode(
            {"slug": "c", "title": "C", "tracks": [track], "phases": [phase]}
        ),
        "gold.zip": File.zipped(
            "gold.zip", tour.folder("gold", tour.corpus(random.Random(1), range(20)))
        ).data,
        "ontology.json": tour.ontology(),
    }
    return File.zipped("bundle.zip", files).data


def _measure(site: running.Site, mode: str) -> Measurement:
    """The time from one turn's arrival at a system that answers at once, to the next turn's."""
    arrivals: list[float] = []
    reply = json.dumps(REPLY).encode()

    def system(request: dict[str, Any]) -> Any:
        arrivals.append(time.perf_counter())
        return REPLY if mode == "client" else reply

    client = Client(site.url, site.team("c", mode), "c", "t")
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
    result = (
        f"mean {mean * 1000:.1f} ms, median {median * 1000:.1f} ms, over {len(arrivals):,} simulated turns"
    )
    return Measurement(f"Live overhead per turn, {mode}", result, "5 ms", mean <= AIM_SECONDS)


def run() -> Iterator[Measurement]:
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(StringIO()):
        bundle = Path(folder, "bundle.zip")
        bundle.write_bytes(_bundle())
        with running.Site(Path(folder, "data"), GOLDBOARD_LIVE_NETWORKS="127.0.0.1") as site:
            site.run("import", bundle)
            site.start()
            measured = [_measure(site, mode) for mode in (*trackers.SERVERS, "client")]
    yield from measured
