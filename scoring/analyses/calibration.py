"""Whether an entry is right as often as its probabilities say."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from scoring import distributions, figures
from scoring.analyses import parameters
from scoring.analyses.analysis import Analysis, Reads
from scoring.analyses.facts import class_of
from scoring.analyses.study import Study
from scoring.analyses.tables import table_of

BINS = 10
SHOWN = 4
TITLES = {
    "entry": "Entry",
    "confidence": "Mean probability",
    "accuracy": "Share right",
    "items": "Sample size",
}


def calibration(study: Study, entry: Sequence[str] = ()) -> pd.DataFrame:
    gold = np.array(list(study.test_set.gold.map(lambda label: class_of(study.task, label))))
    rows, errors, without = [], [], []
    for system in study.chosen(entry, study.ranked[:SHOWN]):
        classes, given, table = distributions.from_labels(system.labels)
        if not given.all():
            without.append(system.name)
            continue
        confidence, right = table.max(axis=1), np.array(classes)[table.argmax(axis=1)] == gold
        bins = np.searchsorted(np.linspace(0, 1, BINS + 1)[1:-1], confidence)
        sizes, claimed, earned = (np.bincount(bins, weights) for weights in (None, confidence, right))
        rows += [
            {
                "entry": system.name,
                "confidence": claimed[at] / size,
                "accuracy": earned[at] / size,
                "items": size,
            }
            for at, size in enumerate(sizes.tolist())
            if size
        ]
        errors.append(f"{np.abs(claimed - earned).sum() / len(gold):.4f} for {system.name}")
    notes = [f"The expected calibration error is {', '.join(errors)}."] * bool(errors)
    notes += [f"No probabilities were given by {', '.join(without)}."] * bool(without)
    return table_of(rows, TITLES, note=" ".join(notes), grouped=True)


CALIBRATION: Analysis[Study] = Analysis(
    "calibration",
    "Calibration",
    f"How often the likeliest class is right, in {BINS} equal ranges of its probability. "
    "Below the diagonal, an entry is too sure of itself.",
    calibration,
    figures.calibration,
    parameters=parameters.taking(parameters.entries),
    reads=Reads(most=SHOWN),
    group="Errors",
)
