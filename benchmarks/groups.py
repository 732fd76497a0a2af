"""A simulated track of MASSIVE's shape on a running site, and the queries of pages with many boards."""

import json
import random
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

import msgspec

from benchmarks.load import to_outcome
from benchmarks.measure import Measurement
from benchmarks.served import Track, drain, seed
from scoring.files import File
from tests.support.sites import Site

GROUPS, ITEMS, INTENTS, SLOTS = 51, 3000, 60, 55
AIM = 2


def simulate(errors: float, seed: int, groups: int = GROUPS, items: int = ITEMS) -> bytes:
    """A file per language, in MASSIVE's layout. Each has its own words for the same requests."""
    chance, files = random.Random(seed), {}
    for group in range(groups):
        lines = []
        for item in range(items):
            intent, slot = ((item + (chance.random() < errors)) % size for size in (INTENTS, SLOTS))
            start, value = f"please w{group} find x{item % 97} the", f"v{group} n{item}"
            record = {"id": item, "utt": f"{start} {value}", "intent": f"intent{intent}"}
            lines.append(json.dumps(record | {"annot_utt": f"{start} [slot{slot} : {value}]"}))
        files[f"l{group}.jsonl"] = "\n".join(lines).encode()
    return File.zipped("", files).data


def write_bundle(folder: Path, slug: str, golds: list[bytes]) -> Path:
    track = {"task": "intent-slots", "rank_by": "slot_f1:mean", "inputs": "published"}
    phase = {"slug": "test", "opens": "2020-01-01T00:00:00Z", "scores": "public", "max_daily": "unlimited"}
    manifest = {
        "slug": slug,
        "title": slug,
        "tracks": [track | {"slug": f"t{n}"} for n in range(len(golds))],
        "phases": [phase | {"gold": {f"t{n}": f"{n}.zip" for n in range(len(golds))}}],
    }
    files = {f"{n}.zip": gold for n, gold in enumerate(golds)} | {
        "challenge.toml": msgspec.toml.encode(manifest)
    }
    (path := folder / f"{slug}.zip").write_bytes(File.zipped("", files).data)
    return path


def run() -> Iterator[Measurement]:
    settings = {"GOLDBOARD_METRICS_TOKEN": "load", "GOLDBOARD_LOG_LEVEL": "warning"}
    with tempfile.TemporaryDirectory() as name, Site(Path(name, "data"), **settings) as site:
        small = simulate(0, 0, 2, 20)
        golds = {"massive": [simulate(0, 0)], "ten": [small] * 10, "hundred": [small] * 100}
        [token] = site.load(
            *(write_bundle(Path(name), *each) for each in golds.items()), teams=[("massive", "A")]
        )
        site.start()
        times = []
        for number in range(1, 7):
            data = simulate(0.1, number)
            drain(site, "scoring", "analysis")
            times.append(to_outcome(site, Track("massive", "t0", ""), token, data))
        median, work = statistics.median(times), f"{GROUPS} simulated groups of {ITEMS:,} items with slots"
        result = f"median {median:.2f} s, at most {max(times):.2f} s"
        yield Measurement(f"Upload to score, {work}", result, f"under {AIM} s", median < AIM)
        drain(site, "scoring", "analysis")
        [board] = seed(site, "queries", "/challenges/massive/t0/")
        yield Measurement(f"Queries for the board of {work}", str(board))
        for title, address in (("challenge page", "/challenges/{}/"), ("panel", "/panel/{}/")):
            few, many = seed(site, "queries", *map(address.format, ("ten", "hundred")))
            yield Measurement(
                f"Queries for the {title}, 10 and 100 boards", f"{few} and {many}", "the same", few == many
            )
        site.log.unlink()  # Or it would be printed into the table.
