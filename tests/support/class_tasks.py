"""Simulated gold and entries for classification, multilabel and tagging. The texts tell their labels."""

import numpy as np

from tests.support.outputs import WORDS, table

CLASSES = ["joy", "anger", "fear", "love", "shame"]
SHARES = [0.45, 0.25, 0.15, 0.1, 0.05]
TYPES = ["city", "day", "song"]


def _texts(rng, cues):
    others = rng.choice(WORDS, (len(cues), 3)).tolist()
    return [
        " ".join([str(row), *words, *own]) for row, (words, own) in enumerate(zip(others, cues, strict=True))
    ]


def _classes(rng, slips):
    gold = rng.choice(len(CLASSES), slips.shape[1], p=SHARES)
    scores = (
        rng.normal(size=(*slips.shape, len(CLASSES)))
        + 3 * (1 - slips[..., None]) * np.eye(len(CLASSES))[gold]
    )
    chances = (np.exp(scores) / np.exp(scores).sum(axis=-1, keepdims=True)).round(8)
    names = np.array(CLASSES)[gold].tolist()
    entries = [dict(zip(CLASSES, own.T.tolist(), strict=True)) for own in chances]
    return _texts(rng, [[name] for name in names]), {"label": names}, entries


def _sets(rng, slips):
    gold = rng.random((slips.shape[1], len(CLASSES))) < SHARES
    shape = (*slips.shape, len(CLASSES))
    given = np.where(rng.random(shape) < slips[..., None], rng.random(shape) < SHARES, gold)

    def names(rows):
        return [[name for name, has in zip(CLASSES, row, strict=True) if has] for row in rows.tolist()]

    columns = dict(zip(CLASSES, gold.T.astype(int).tolist(), strict=True))
    return _texts(rng, names(gold)), columns, [{"label": list(map(",".join, names(own)))} for own in given]


def _tags(rng, slips):
    pieces = ["O", "O O", *(f"B-{kind}{rest}" for kind in TYPES for rest in ("", f" I-{kind}"))]
    gold = [" ".join(row).split() for row in rng.choice(pieces, (slips.shape[1], 4)).tolist()]
    every = sorted({tag for piece in pieces for tag in piece.split()})
    is_wrong, others = (
        rng.random((*slips.shape, 8)) < slips[..., None] / 2,
        rng.choice(every, (*slips.shape, 8)),
    )
    entries = [
        {
            "tags": [
                " ".join(["O", *np.where(w[: len(own)], o[: len(own)], own)])
                for own, w, o in zip(gold, *side, strict=True)
            ]
        }
        for side in zip(is_wrong, others, strict=True)
    ]
    texts = [
        f"{row} " + " ".join(tag.replace("-", "").lower() for tag in own) for row, own in enumerate(gold)
    ]
    return texts, {"tags": [" ".join(["O", *own]) for own in gold]}, entries


TASKS = {"classification": _classes, "multilabel": _sets, "tagging": _tags}
"""Each gives the texts, the gold's columns, and each entry's."""


def files(task, rng, slips):
    """The gold, and an entry for each row of `slips`."""
    texts, gold, entries = TASKS[task](rng, slips)
    keys = {"id": [f"q{row}" for row in range(len(texts))]}
    given = [table(f"entry{at}.csv", **keys, **columns) for at, columns in enumerate(entries)]
    return table("gold.csv", **keys, text=texts, **gold), given


def small(task, size=60, seed=0):
    """With three entries, the best first."""
    return files(task, np.random.default_rng(seed), np.repeat([[0.1], [0.45], [0.8]], size, axis=1))
