"""A running site with the reference challenges, and ways to put load on it. All of it is on loopback."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from tests.support.compose import ComposedSite
from tests.support.reference import DATA
from tests.support.sites import Site, eventually

IS_PRODUCTION = os.environ.get("GOLDBOARD_LOAD") == "production"
WRK_REPORT = """
function done(summary, latency)
  local e = summary.errors
  print(summary.requests / summary.duration * 1e6, latency:percentile(95) / 1e6,
        e.connect + e.read + e.write + e.status + e.timeout)
end
"""


@dataclass(frozen=True)
class Track:
    challenge: str
    slug: str
    pattern: str

    @property
    def entries(self) -> list[bytes]:
        return [path.read_bytes() for path in sorted((DATA / self.challenge / "entries").glob(self.pattern))]

    @property
    def page(self) -> str:
        return f"/challenges/{self.challenge}/{self.slug}/"

    def upload(self, site: Site, token: str, data: bytes) -> str:
        return site.upload(self.challenge, self.slug, token, data).raise_for_status().json()["id"]


INTENT = Track("nlpcc2018", "intent", "intent-*")
SLOTS = Track("nlpcc2018", "slots", "slots-*")
DSTC5 = Track("dstc5", "main", "*")


@contextmanager
def empty(kind: type[Site] = Site) -> Iterator[Site]:
    settings = {"GOLDBOARD_METRICS_TOKEN": "load", "GOLDBOARD_LOG_LEVEL": "warning"}
    with tempfile.TemporaryDirectory() as folder, kind(Path(folder, "data"), **settings) as site:
        yield site
        site.log.unlink()  # Or it would be printed into the table.


@contextmanager
def imported() -> Iterator[Site]:
    with empty(ComposedSite if IS_PRODUCTION else Site) as site:
        site.load(DATA / "nlpcc2018", DATA / "dstc5")
        yield site


def read_proc(site: Site, name: str) -> list[str]:
    """This file of each of the site's processes, as Linux has it."""
    return [Path(f"/proc/{pid}/{name}").read_text() for pid in site.pids("")]


def count_cpu_seconds(site: Site) -> float:
    """What the site's processes have used so far."""
    ticks = (text.rpartition(")")[2].split()[11:13] for text in read_proc(site, "stat"))
    return sum(int(user) + int(system) for user, system in ticks) / os.sysconf("SC_CLK_TCK")


def seed(site: Site, *words: object):
    command = [sys.executable, "-m", "benchmarks.seeding", *map(str, words)]
    return json.loads(subprocess.check_output(command, env=site.env, cwd=Path(__file__).parents[1]))


def pending(site: Site, *queues: str) -> int:
    text = site.http.get("/metrics", headers={"Authorization": "Bearer load"}).text
    return sum(
        int(sample.value)
        for family in text_string_to_metric_families(text)
        if family.name in ("goldboard_jobs_waiting", "goldboard_jobs_running")
        for sample in family.samples
        if sample.labels["queue"] in queues
    )


def drain(site: Site, *queues: str, pause: float = 0.1) -> None:
    eventually(lambda: not pending(site, *queues) or time.sleep(pause), seconds=600)


def p95(values: Sequence[float]) -> float:
    return sorted(values)[-1 - len(values) // 20]


def wrk(site: Site, path: str, connections: int, seconds: int, *headers: str) -> tuple[float, float]:
    """Requests a second, and the 95th percentile of their times."""
    script = site.data.with_suffix(".lua")
    script.write_text(WRK_REPORT)
    command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "-s", str(script), site.url + path]
    command += [f"-H{header}" for header in ("X-Forwarded-Proto: https", *headers)]
    rate, slow, errors = map(float, subprocess.check_output(command, text=True).splitlines()[-1].split())
    assert not errors, f"{errors:.0f} requests for {path} failed"
    return rate, slow
