"""What a reader needs to repeat a track's numbers."""

import platform
from importlib.metadata import version

import pandas as pd

from scoring.analyses.captions import (
    describe_metric,
    describe_parts,
    name_draws,
    name_test,
)
from scoring.analyses.study import Study
from scoring.outside import CUSTOM

LIBRARIES = {"numpy": "NumPy", "scipy": "SciPy", "pandas": "pandas"}


def methods(study: Study) -> str:
    """One paragraph, for the overview paper."""
    task, metric = study.task, study.metric()
    libraries = LIBRARIES | ({"sacrebleu": "sacrebleu"} if "bleu" in task.metrics else {})
    versions = ", ".join(f"{title} {version(name)}" for name, title in libraries.items())
    role = f" for the {task.options.role}'s {task.words.items}" if task.options.role else ""
    all_pairs = f" ({study.pair_shuffles:,} for rank ranges and all pairs)" * (
        study.pair_shuffles != study.shuffles
    )
    entries = "One entry was" if len(study.systems) == 1 else f"{len(study.systems):,} entries were"
    size = f" ({len(study.test_set.items):,} {task.words.items})" * (
        task.name != CUSTOM or bool(task.options.items)
    )
    tests = [
        f"Differences were tested by a two-sided {name_test(metric)} over whole blocks "
        f"({study.blocks}), with {study.shuffles:,} {name_draws(metric)}{all_pairs} "
        f"and seed {study.seed}.",
        "The 95% intervals start from the delete-one-block jackknife (the bootstrap, for metrics that are "
        "not sums), and are Clopper-Pearson intervals for bounded scores.",
    ]
    sentences = [
        f"{entries} scored on {describe_parts([study])}{size} with the task {task.name}{role}, by "
        f"Goldboard {version('goldboard')} (Python {platform.python_version()}, {versions}).",
        study.selection,
        "Items that an entry leaves out count as wrong." * task.options.partial,
        f"The ranking metric is {describe_metric(metric)} ({metric.name}). {metric.description}",
        *(tests if study.is_testable else ["It has no per-item values, so there are no intervals or tests."]),
        "SHA-256: " + "; ".join(f"{name} {digest}" for name, digest in _hashes(study).items()) + ".",
        "The hash of each entry is in entries.csv.",
    ]
    return " ".join(filter(None, sentences))


def _hashes(study: Study) -> dict[str, str]:
    test_set, options = study.test_set, study.task.options
    gold = {"gold": study.gold_sha256}
    if not study.gold_sha256:
        gold = {"gold labels as JSON Lines": test_set.write(test_set.gold, "gold.jsonl").sha256}
    files = {
        "ontology": options.ontology,
        "training data": options.train,
        "dictionaries": options.dictionaries,
    }
    return gold | {name: file.sha256 for name, file in files.items() if file}


def entries(study: Study) -> pd.DataFrame:
    """Who sent what, and how they describe it."""
    return pd.DataFrame(
        {"team": system.team, "entry": system.name, "baseline": system.baseline}
        | {"received": system.received and system.received.isoformat(), "sha256": system.entry.sha256}
        | {"description": system.description, "paper_url": system.paper_url, "code_url": system.code_url}
        for system in study.ranked
    )
