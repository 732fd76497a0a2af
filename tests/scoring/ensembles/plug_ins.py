"""Two tasks that the library has never heard of, and simulated entries for them."""

import hashlib
import itertools
import random

import numpy as np
import pytest
from scipy import sparse

from scoring.counts import Counts, Metric, Tally
from scoring.ensembles import RULES, Pool, find_oracles
from scoring.items import Column, Items
from scoring.tasks.base import Options, Task
from scoring.testset import Entry, TestSet


def _ratio(top, bottom):
    return top / np.where(bottom > 0, bottom, np.nan)


def _metric(name, tally, top, bottom):
    return Metric(name, name, "", tally, lambda s: _ratio(s.sum(-2) @ top, s.sum(-2) @ bottom))


def _worst_recall(sums):
    return np.where(sums[..., 2] > 0, _ratio(sums[..., 0], sums[..., 2]), 1).min(-1, initial=1)


class Tags(Task):
    """Any set of tags. Items whose weight is 0 do not count."""

    name, title, entry_format = "tags", "Tags", ""
    facts = [("tag", letter) for letter in "abcde"]
    metrics = {
        metric.name: metric
        for metric in (
            _metric("f1", "facts", [2, 0, 0], [0, 1, 1]),
            _metric("precision", "facts", [1, 0, 0], [0, 1, 0]),
            _metric("recall", "facts", [1, 0, 0], [0, 0, 1]),
            _metric("accuracy", "labels", [1, 0], [0, 1]),
            _metric("jaccard", "overlap", [1, 0], [0, 1]),
            Metric("worst_recall", "", "", "facts", _worst_recall, per_key=True),
        )
    }

    def read_gold(self, file):
        raise NotImplementedError

    def read_entry(self, file, items):
        raise NotImplementedError

    def count(self, items, gold, predicted):
        pairs = list(zip(gold, predicted, strict=True))
        weights = np.array([int(weight) for weight in items.attributes["weight"]])[:, None]
        facts = sorted(set().union(*gold.values, *predicted.values))

        def tally(keys, width, rows):
            return Tally(keys, width, sparse.csr_array(np.reshape(rows, (len(pairs), -1)) * weights * 1.0))

        per_fact = [[(f in g and f in p, f in p, f in g) for f in facts] for g, p in pairs]
        return Counts(
            {
                "facts": tally(tuple(map("/".join, facts)), 3, per_fact),
                "labels": tally(("",), 2, [(g == p, 1) for g, p in pairs]),
                "overlap": tally(("",), 2, [(len(g & p) / max(1, len(g | p)), 1) for g, p in pairs]),
            }
        )


class Spans(Tags):
    """Neighbouring spans overlap, a kind needs its span, a detail needs its kind, and a span has one kind."""

    name = "spans"
    facts = [
        *(("span", str(start)) for start in range(4)),
        *(("kind", str(start), kind) for start in range(2) for kind in "xy"),
        ("detail", "0", "x"),
    ]

    def requires(self, fact):
        return {"kind": ("span", fact[1]), "detail": ("kind", *fact[1:])}.get(fact[0])

    def conflict(self, a, b):
        if a[0] == b[0] == "span":
            return abs(int(a[1]) - int(b[1])) == 1
        return (a[0] == b[0] == "kind" and a[1] == b[1]) or {a, b} == {("span", "3"), ("kind", "1", "y")}


def entry_of(name, labels):
    labels = [frozenset(label) for label in labels]
    digest = hashlib.sha256(repr([sorted(label) for label in labels]).encode()).hexdigest()
    return Entry(name, digest, Column.of(labels), ())


def gold_of(task, labels, session_size=3):
    rows = range(len(labels))
    attributes = {
        "session": Column.of(f"s{row // session_size}" for row in rows),
        "weight": Column.of("0" if row % 7 == 6 else "1" for row in rows),
    }
    items = Items([str(row) for row in rows], [{}] * len(rows), attributes)
    return TestSet(task, items, Column.of(map(frozenset, labels)), ())


def simulate(task_class, seed, items, entries, noise=0.25):
    """A test set, and entries that each get every fact wrong with the same chance."""
    rng, task = random.Random(seed), task_class(Options())

    def valid(facts):
        kept = []
        for fact in sorted(
            facts, key=lambda f: (["tag", "span", "kind", "detail"].index(f[0]), rng.random())
        ):
            if task.requires(fact) in [None, *kept] and not any(task.conflict(fact, k) for k in kept):
                kept.append(fact)
        return kept

    gold = [valid(f for f in task.facts if rng.random() < 0.45) for _ in range(items)]
    labels = [
        [valid(f for f in task.facts if (f in label) != (rng.random() < noise)) for label in gold]
        for _ in range(entries)
    ]
    return gold_of(task, gold), [entry_of(f"e{number}", own) for number, own in enumerate(labels)]


def score(pool: Pool, rule, ranks):
    return pool.test_set.metrics(pool.test_set.count(pool.vote(rule, ranks)))


def brute_force(pool, rule):
    """By metric, the best (value, members): the first found, as subsets come fewest and best ranked first."""
    best = {}
    for size in range(1, len(pool) + 1):
        for ranks in itertools.combinations(range(len(pool)), size):
            for metric, value in score(pool, rule, ranks).items():
                if metric not in best or value > best[metric][0] + 1e-12:
                    best[metric] = value, [pool.members[rank] for rank in ranks]
    return best


def assert_equals_brute_force(pool):
    expected = {rule: brute_force(pool, rule) for rule in RULES}
    for metric in pool.test_set.task.metrics:
        for oracle in find_oracles(pool, metric, held_out=False):
            value, members = expected[oracle.rule][metric]
            assert (oracle.value, oracle.members, oracle.exact) == (pytest.approx(value), members, True)
