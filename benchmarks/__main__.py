"""Run every benchmark, or those named: `python -m benchmarks scores`."""

import importlib
import pkgutil
import sys

import benchmarks

VERDICTS = {True: "met", False: "MISSED", None: ""}


def main(names: list[str]) -> None:
    names = names or [m.name for m in pkgutil.iter_modules(benchmarks.__path__) if m.name != "__main__"]
    print("| work | result | aim | |\n|---|---|---|---|")
    for name in names:
        module = importlib.import_module(f"benchmarks.{name}")
        for row in getattr(module, "run", list)():
            print(f"| {row.work} | {row.result} | {row.aim} | {VERDICTS[row.met]} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
