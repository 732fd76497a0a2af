"""Simulated items, and the ways in which pandas and NumPy save them."""

import random

import numpy as np
import pandas as pd

SIZE = 60
IDS = [f"t{row:03}" for row in range(SIZE)]
TEXTS = [f"please find the red house w{row}" for row in range(SIZE)]


def draw(classes, seed=0):
    """Gold labels, predictions of which most are right, and their accuracy."""
    rng = random.Random(seed)
    gold = rng.choices(classes, k=SIZE)
    given = [rng.choice(classes) if rng.random() < 0.4 else label for label in gold]
    return gold, given, np.mean(np.array(gold) == given)


def frame(shuffled=False, **columns):
    return pd.DataFrame(columns).sample(frac=1, random_state=3) if shuffled else pd.DataFrame(columns)


def csv(**columns):
    return frame(**columns).to_csv(index=False)


def jsonl(**columns):
    return frame(**columns).to_json(orient="records", lines=True)


def lines(rows):
    return "".join(f"{row}\n" for row in rows)
