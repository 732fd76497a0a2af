"""Simulated gold and entries for the tasks whose labels are numbers, clusters, lists and texts."""

import csv
import io
import json

import numpy as np

from scoring.files import File

WORDS = [f"{first}{rest}" for first in "bdfglmprst" for rest in ("ale", "on", "ima", "ust", "eed", "y")]
DOCUMENTS = [f"d{number}" for number in range(40)]


def _numbers(rng, slips):
    gold = rng.integers(20, size=slips.shape[1]) / 4
    return gold.tolist(), (gold + rng.normal(0, 0.5 + 2 * slips)).round(4).tolist()


def _clusters(rng, slips):
    gold = rng.integers(6, size=slips.shape[1])
    found = np.where(rng.random(slips.shape) < slips, rng.integers(7, size=slips.shape), gold)
    return [f"topic{number}" for number in gold], found.astype(str).tolist()


def _rankings(rng, slips):
    grades = rng.choice(3, (slips.shape[1], len(DOCUMENTS)), p=[0.95, 0.03, 0.02])
    grades[np.arange(len(grades)), rng.integers(len(DOCUMENTS), size=len(grades))] = 1
    scores = 3 * (1 - slips[..., None]) * (grades > 0) + rng.normal(size=(*slips.shape, len(DOCUMENTS)))
    gold = [{DOCUMENTS[at]: int(row[at]) for at in np.flatnonzero(row)} for row in grades]
    return gold, np.array(DOCUMENTS)[np.argsort(-scores)[..., :12]].tolist()


def _texts(rng, slips):
    words, lengths = rng.integers(len(WORDS), size=(slips.shape[1], 14)), rng.integers(3, 15, slips.shape[1])
    is_wrong = rng.random((*slips.shape, 14)) < slips[..., None]
    said = np.where(is_wrong, rng.integers(len(WORDS), size=is_wrong.shape), words)

    def written(rows, sizes):
        return [
            " ".join(row[:size]) + "."
            for row, size in zip(np.array(WORDS)[rows].tolist(), sizes, strict=True)
        ]

    return written(words, lengths), [
        written(rows, lengths - wrong[:, 0]) for rows, wrong in zip(said, is_wrong, strict=True)
    ]


LABELS = {"regression": _numbers, "clustering": _clusters, "ranking": _rankings, "generation": _texts}
"""Each takes a generator and the chances of a mistake, and gives the gold's values and each entry's."""


def table(name, **columns):
    """As CSV, with lists and objects in JSON."""
    rows = zip(*columns.values(), strict=True)
    cells = ([json.dumps(cell) if isinstance(cell, list | dict) else cell for cell in row] for row in rows)
    csv.writer(text := io.StringIO()).writerows([list(columns), *cells])
    return File(name, text.getvalue().encode())


def files(task, rng, slips):
    """The gold, and an entry for each row of `slips`."""
    gold, entries = LABELS[task](rng, slips)
    ids = [f"q{row}" for row in range(len(gold))]
    texts = [
        f"{row} {' '.join(words)}" for row, words in enumerate(rng.choice(WORDS, (len(gold), 3)).tolist())
    ]
    given = [table(f"entry{at}.csv", id=ids, prediction=labels) for at, labels in enumerate(entries)]
    return table("gold.csv", id=ids, text=texts, label=gold), given


def chances(seed=0, size=60):
    """A generator, and the slips of three entries, the first the best."""
    return np.random.default_rng(seed), np.array([[0.1], [0.4], [0.7]]).repeat(size, axis=1)


def small(task, seed=0, size=60):
    return files(task, *chances(seed, size))
