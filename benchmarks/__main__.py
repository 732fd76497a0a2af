"""Run every benchmark, or those named: `python -m benchmarks scores`."""

import importlib
import multiprocessing
import pkgutil
import sys

import benchmarks

VERDICTS = {True: "met", False: "MISSED", None: ""}


def measure(name: str) -> None:
    for row in getattr(importlib.import_module(f"benchmarks.{name}"), "run", list)():
        print(f"| {row.work} | {row.result} | {row.aim} | {VERDICTS[row.met]} |", flush=True)


def main(names: list[str]) -> None:
    names = names or [m.name for m in pkgutil.iter_modules(benchmarks.__path__) if m.name != "__main__"]
    print("| work | result | aim | |\n|---|---|---|---|", flush=True)
    for name in names:
        # Each in a new process, or it would pay for collecting the garbage of those before it.
        process = multiprocessing.get_context("fork").Process(target=measure, args=[name])
        process.start()
        process.join()
        if process.exitcode:
            sys.exit(f"The benchmark {name} failed.")


if __name__ == "__main__":
    main(sys.argv[1:])
