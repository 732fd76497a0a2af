"""AM: how close two sentences are in a latent semantic space."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import svds
from threadpoolctl import threadpool_limits

from scoring.counts import Floats
from scoring.generation.words import Sentences

DIMENSIONS = 100
NOISE = 1e-6
"""A direction or vector shorter than this comes of rounding, and means nothing."""
ROWS = 20_000
"""How many pairs are projected at a time."""


class SemanticSpace:
    """The main directions of the training sentences, each a vector of tf-idf weights with length 1."""

    def __init__(self, training: Sentences, dimensions: int = DIMENSIONS) -> None:
        self.vocabulary = training.vocabulary
        counts = self._counts(training)
        idf = 1 + np.log(len(training) / np.bincount(counts.indices))
        weights = counts @ sparse.diags_array(idf)
        unit = sparse.diags_array(1 / np.sqrt(weights.power(2).sum(axis=1))) @ weights
        # The many small products are slower in threads, which would also make the rounding vary.
        with threadpool_limits(1):
            self.word_vectors = np.ascontiguousarray(idf[:, None] * _main_directions(unit, dimensions))

    def similarity(self, outputs: Sentences, references: Sentences) -> Floats:
        """The cosine of each pair, floored at 0; and 0 where the space knows nothing of a sentence."""
        sides = self._counts(outputs), self._counts(references)
        cosines = np.zeros(len(outputs))
        for start in range(0, len(outputs), ROWS):
            a, b = (side[start : start + ROWS] @ self.word_vectors for side in sides)
            norms = np.linalg.norm(a, axis=1), np.linalg.norm(b, axis=1)
            known = np.minimum(*norms) > NOISE
            np.divide((a * b).sum(axis=1), norms[0] * norms[1], cosines[start : start + ROWS], where=known)
        return cosines.clip(0, 1)

    def _counts(self, sentences: Sentences) -> sparse.csr_array:
        words = sentences.numbered(self.vocabulary)
        known = words < len(self.vocabulary)
        cells = (np.ones(known.sum()), (sentences.rows[known], words[known]))
        return sparse.csr_array(cells, shape=(len(sentences), len(self.vocabulary)))


def _main_directions(matrix: sparse.csr_array, dimensions: int) -> Floats:
    """The right singular vectors of the largest singular values, as columns."""
    if min(matrix.shape) <= 2 * dimensions:
        _, strengths, directions = np.linalg.svd(matrix.toarray(), full_matrices=False)
    else:
        _, strengths, directions = svds(matrix, dimensions, return_singular_vectors="vh", rng=0)
    return directions[:dimensions][strengths[:dimensions] > NOISE].T
