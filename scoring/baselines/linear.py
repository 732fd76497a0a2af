"""The baseline for classes: logistic regression over the words and parts of words of an item's inputs."""

import warnings
from collections.abc import Collection, Iterator, Mapping
from itertools import compress, pairwise
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier

from scoring.baselines.training import read_training
from scoring.baselines.utterances import TOKENS, tokenize
from scoring.counts import Floats
from scoring.distributions import to_labels
from scoring.items import Column, Items, Labels
from scoring.tasks.classification import Classification
from scoring.tasks.multilabel import Multilabel

MOST_FEATURES = 50_000


def predict_class(task: Classification, items: Items) -> Labels:
    training, labels = read_training(task, items)
    names = [task.spell(task.class_of(label), []) for label in labels]
    return to_labels(sorted(set(names)), _probabilities(*_vectors(training, items), names))


def predict_classes(task: Multilabel, items: Items) -> Labels:
    training, labels = read_training(task, items)
    vectors, facts = _vectors(training, items), sorted(frozenset().union(*labels.values))
    chosen = np.zeros((len(items), len(facts)), bool)
    for at, fact in enumerate(facts):
        has_class = np.array([fact in label for label in labels.values])[labels.codes]
        chosen[:, at] = _probabilities(*vectors, has_class, "balanced")[:, -1] >= 0.5
    spelt = [(kind, task.spell(name, [])) for kind, name in facts]
    return Column.of(frozenset(compress(spelt, row)) for row in chosen.tolist())


def _vectors(training: Items, items: Items) -> tuple[Any, Any]:
    vectorizer = TfidfVectorizer(analyzer=_features, sublinear_tf=True, max_features=MOST_FEATURES)
    return vectorizer.fit_transform(training.inputs), vectorizer.transform(items.inputs)


def _probabilities(training: Any, test: Any, answers: Collection[Any], weights: str | None = None) -> Floats:
    """A column for each distinct answer, in sorted order."""
    if len(set(answers)) == 1:
        return np.ones((test.shape[0], 1))
    # With more features than items, the dual problem is several times as quick to solve.
    model = LogisticRegression(
        C=1 if weights else 20, class_weight=weights, solver="liblinear", dual=True, tol=0.1, random_state=0
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return OneVsRestClassifier(model).fit(training, answers).predict_proba(test)


def _features(inputs: Mapping[str, Any]) -> Iterator[str]:
    for field, text in inputs.items():
        tokens = tokenize(str(text), TOKENS)
        parts = (f"<{token}>"[at : at + 4] for token in tokens for at in range(len(token) - 1))
        for feature in (*tokens, *map(" ".join, pairwise(tokens)), *parts):
            yield f"{field}\0{feature}"
