import math
import random

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from scoring.generation.adequacy import SemanticSpace
from scoring.generation.fluency import TrigramModel
from scoring.generation.words import Sentences


def sentences(*texts):
    return Sentences.of(text.split() for text in texts)


def test_am_of_a_case_worked_on_paper():
    # The space has two directions, (a + b) / √2 and c, and all three words have the same idf.
    # So "a" lies where "b" does, and "a c" lies at (1 / √2, 1), whose cosine with (1, 0) is 1 / √3.
    space = SemanticSpace(sentences("a b", "c"))
    cosines = space.similarity(sentences("a", "a c", "c", "unknown", ""), sentences(*["b"] * 5))
    assert cosines == pytest.approx([1, 1 / math.sqrt(3), 0, 0, 0])


def test_am_of_a_large_text_equals_a_dense_decomposition_and_repeats_exactly():
    draw = random.Random(0)
    words = [f"w{number}" for number in range(260)]
    texts = [" ".join(draw.choices(words, k=draw.randint(1, 8))) for _ in range(700)]
    training, outputs, references = texts[:500], texts[500:600], texts[600:]
    vectorizer = TfidfVectorizer(smooth_idf=False)
    directions = np.linalg.svd(vectorizer.fit_transform(training).toarray())[2][:100].T
    a, b = (vectorizer.transform(side) @ directions for side in (outputs, references))
    wanted = (a * b).sum(axis=1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)
    assert wanted.min() < 0

    first, second = (
        SemanticSpace(sentences(*training)).similarity(sentences(*outputs), sentences(*references))
        for _ in range(2)
    )
    assert first == pytest.approx(wanted.clip(0), abs=1e-8)
    assert first.tolist() == second.tolist()


def test_fm_of_a_case_worked_on_paper():
    # Training has five events (a, b, end, a, end) of three kinds, and there are four choices, so
    # P(a) = P(end) = (2 + 3/4) / 8 and P(b) = (1 + 3/4) / 8.
    a = end = 2.75 / 8
    b = 1.75 / 8
    a_first = (2 + (2 + a) / 3) / 3
    b_after_a = (1 + 2 * (1 + 2 * b) / 4) / 4
    end_after_a_b = (1 + (1 + end) / 2) / 2
    usual = math.log(a_first * b_after_a * end_after_a_b) / 3
    # No sentence starts with b, and the history (start, b) was never seen.
    odd = math.log(b / 3 / 3 * (1 + end) / 2) / 2

    model = TrigramModel(sentences("a b", "a"))
    assert model.mean_log_probability(sentences("a b", "b")) == pytest.approx([usual, odd])
    assert model.similarity(sentences("b", "a b"), sentences("a b", "b")) == pytest.approx([usual / odd] * 2)
