"""Baselines on TF-IDF vectors of the inputs, for numbers, clusters, rankings and texts."""

import warnings
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.neighbors import NearestNeighbors

from scoring.baselines.training import read_training
from scoring.findings import input_error
from scoring.items import Column, Items, Label, Labels, input_texts
from scoring.tasks.base import Task
from scoring.tasks.generation import texts_of
from scoring.tasks.ranked_lists import grades_of

NEIGHBOURS = 20
DOCUMENTS = 100
MOST_SEARCHED = 20_000
"""Each item is compared with every training item, so a larger training set is thinned out."""
MEGABYTES = 32
"""For the distances that are held at a time."""


def predict_numbers(task: Task, items: Items) -> Labels:
    """Ridge regression. Where an item is two texts, it also sees how alike they are."""
    training, labels = read_training(task, items)
    vectorizer = _make_vectorizer().fit(_texts(training))

    def features(own: Items) -> sparse.csr_matrix:
        texts = (list(map(str, inputs.values())) for inputs in own.inputs)
        halves = [("".join(fields[:1]), " ".join(fields[1:])) for fields in texts]
        first, second = map(vectorizer.transform, zip(*halves, strict=True))
        return sparse.hstack([first + second, 10 * first.multiply(second).sum(axis=1)], format="csr")

    model = Ridge(alpha=3).fit(features(training), list(labels))
    return Column.of(model.predict(features(items)).round(6).tolist())


def predict_clusters(task: Task, items: Items) -> Labels:
    """k-means, with as many clusters as a training set has, or else the root of half the items."""
    size = len(read_training(task, items)[1].values) if task.options.train else round((len(items) / 2) ** 0.5)
    model = KMeans(min(size, len(items)), n_init=1, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return Column.of(
            map(str, model.fit_predict(_make_vectorizer().fit_transform(_texts(items))).tolist())
        )


def predict_documents(task: Task, items: Items) -> Labels:
    """The documents that are relevant to the nearest training queries."""
    found = (dict.fromkeys(chain(*map(grades_of, near))) for near in _find_nearest(task, items, NEIGHBOURS))
    return Column.of(tuple(islice(documents, DOCUMENTS)) for documents in found)


def predict_texts(task: Task, items: Items) -> Labels:
    """The reference of the nearest training item or, without a training set, the input itself."""
    if not task.options.train:
        return Column.of(_texts(items))
    return Column.of(texts_of(nearest)[0] for [nearest] in _find_nearest(task, items, 1))


def _find_nearest(task: Task, items: Items, size: int) -> Iterator[list[Label]]:
    """For each item, the labels of the training items that are most like it, the nearest first."""
    training, labels = read_training(task, items)
    kept = np.linspace(0, len(training) - 1, min(len(training), MOST_SEARCHED)).round().astype(np.intp)
    vectorizer = _make_vectorizer()
    search = NearestNeighbors(n_neighbors=min(size, len(kept)), metric="cosine")
    search.fit(vectorizer.fit_transform(_texts(training.take(kept))))
    with config_context(working_memory=MEGABYTES):
        found = search.kneighbors(vectorizer.transform(_texts(items)), return_distance=False)
    return ([labels[row] for row in rows] for rows in kept[found].tolist())


def _texts(items: Items) -> list[str]:
    texts = input_texts(items.inputs)
    if not texts or not any(map(str.strip, texts)):
        raise input_error("", "The test set has no text for the baseline to read", "Add a column of texts.")
    return texts


def _make_vectorizer() -> TfidfVectorizer:
    """Parts of words serve every script, with or without spaces."""
    return TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), sublinear_tf=True)
