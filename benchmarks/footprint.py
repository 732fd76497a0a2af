"""What an empty site costs: the time of its first commands, and its memory when idle."""

import re
import time
from collections.abc import Iterator

from benchmarks.measure import Measurement, seconds
from benchmarks.served import count_cpu_seconds, empty, read_proc
from tests.support.sites import eventually

AIM = 350
SETTLE_SECONDS = 3


def run() -> Iterator[Measurement]:
    with empty() as site:
        first, again = (seconds(lambda: site.run("admin", "a@example.org"), repeats) for repeats in (1, 2))
        yield Measurement(
            "`goldboard admin` on a new data folder, and again", f"{first:.1f} and {again:.1f} s"
        )
        taken = seconds(site.start, 1)
        eventually(lambda: site.http.get("/readyz").is_success)
        result = f"{taken:.1f} s; {count_cpu_seconds(site):.1f} CPU-seconds until all workers are ready"
        yield Measurement("`goldboard serve`, until it answers", result)
        time.sleep(SETTLE_SECONDS)
        shares = [int(re.findall(r"^Pss: +(\d+)", text, re.M)[0]) for text in read_proc(site, "smaps_rollup")]
        memory = sum(shares) / 1024
        work = f"Memory of an idle `goldboard serve` (PSS of its {len(shares)} processes)"
        yield Measurement(work, f"{memory:.0f} MB", f"{AIM} MB", memory <= AIM)
