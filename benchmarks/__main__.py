"""Run every benchmark, or those named: `python -m benchmarks scores`."""

import importlib
import multiprocessing
import pkgutil
import sys
import time

import benchmarks

VERDICTS = {True: "met", False: "MISSED", None: ""}


def measure(name: str) -> None:
    for row in getattr(importlib.import_module(f"benchmarks.{name}"), "run", list)():
        print(f"| {row.work} | {row.result} | {row.aim} | {VERDICTS[row.met]} |", flush=True)


def main(names: list[str]) -> None:
    names = names or [m.name for m in pkgutil.iter_modules(benchmarks.__path__) if m.name != "__main__"]
    print("| work | result | aim | |\n|---|---|---|---|", flush=True)
    failed = []
    for name in names:
        # Each in a new process, or it would pay for collecting the garbage of those before it.
        process = multiprocessing.get_context("fork").Process(target=measure, args=[name])
        start = time.perf_counter()
        process.start()
        process.join()
        print(f"{name} took {time.perf_counter() - start:.0f} s", file=sys.stderr)
        if process.exitcode:
            failed.append(name)
    if failed:
        sys.exit(f"These benchmarks failed: {', '.join(failed)}.")


if __name__ == "__main__":
    main(sys.argv[1:])
