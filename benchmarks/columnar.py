"""Reading, checking and scoring a large entry, against a Polars script that joins it on id."""

import os
import random
import time
from collections.abc import Callable, Iterator

import polars as pl

import scoring
from benchmarks.measure import Measurement, peak_memory
from scoring.files import File

CLASSES = 150


def run() -> Iterator[Measurement]:
    for size in (100_000, 1_000_000):
        yield from race(size)
    yield peak_memory("both, with 1,000,000 rows")


def polars_macro_f1(gold: pl.DataFrame, data: bytes) -> float:
    joined = gold.join(pl.read_csv(data), on="id", how="left", suffix="_given", validate="1:1")
    right = (pl.col("label") == pl.col("label_given")).sum().alias("right")
    known = joined.group_by("label").agg(right, pl.len().alias("gold"))
    given = joined.group_by(pl.col("label_given").alias("label")).agg(pl.len().alias("given"))
    table = known.join(given, on="label", how="left").fill_null(0)
    return table.select((2 * pl.col("right") / (pl.col("gold") + pl.col("given"))).mean()).item()


def timed(work: Callable[[], object]) -> tuple[float, float]:
    """By the clock, and in CPU time over all threads."""
    clock, cpu = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - clock, time.process_time() - cpu


def race(size: int) -> Iterator[Measurement]:
    """On simulated labels, of which the entry gets one in five from chance."""
    rng = random.Random(0)
    names = [f"intent_{number}" for number in range(CLASSES)]
    labels = rng.choices(names, k=size)
    gold = pl.DataFrame({"id": [f"u{row}" for row in range(size)], "label": labels})
    test_set = scoring.load("intent", File("gold.csv", gold.write_csv().encode()))
    rows = gold.with_columns(
        label=pl.Series([rng.choice(names) if rng.random() < 0.2 else x for x in labels])
    )
    shuffled = rows.sample(fraction=1, shuffle=True, seed=0)
    for order, entry, aim in (("in the inputs' order", rows, 2), ("shuffled", shuffled, 1)):
        data = entry.write_csv().encode()

        def ours(data: bytes = data) -> dict[str, float]:
            return scoring.score(test_set, File("entry.csv", data))[0].metrics

        def peer(data: bytes = data) -> float:
            return polars_macro_f1(gold, data)

        if min(abs(value - peer()) for name, value in ours().items() if name.startswith("f1")) > 1e-9:
            raise AssertionError("The two disagree.")
        times = [(*timed(ours), *timed(peer)) for _ in range(7 if size < 500_000 else 3)]
        clock, cpu, peer_clock, peer_cpu = map(min, zip(*times, strict=True))
        yield Measurement(
            f"Read, check and score {size:,} rows of {CLASSES} classes, {order}",
            f"{clock * 1e3:.0f} ms, {peer_clock / clock:.1f}× the speed of Polars on {os.cpu_count()} cores; "
            f"{cpu * 1e3:.0f} ms of CPU, {peer_cpu / cpu:.1f}×",
            f"{aim}×",
            peer_clock >= aim * clock,
        )
