"""BLEU-4 with one reference, equal to sacrebleu's with its default (exponential) smoothing, from 0 to 1."""

import numpy as np

from scoring.counts import Floats
from scoring.generation.words import Sentences
from scoring.metrics import ratio

ORDER = 4
MATCHES, NGRAMS, REFERENCE_LENGTH = slice(0, ORDER), slice(ORDER, 2 * ORDER), 2 * ORDER
"""The numbers in a row of statistics. The output's length is its number of 1-grams."""


def statistics(outputs: Sentences, references: Sentences) -> Floats:
    """A row per pair of sentences. Rows add up to the statistics of a corpus."""
    size, vocabulary = len(outputs), references.vocabulary
    words = np.concatenate([outputs.numbered(vocabulary), references.words.codes])
    rows = np.concatenate([outputs.rows, references.rows])
    ends = np.cumsum(np.r_[outputs.lengths, references.lengths]).repeat(
        np.r_[outputs.lengths, references.lengths]
    )
    table = np.zeros((size, 2 * ORDER + 1))
    table[:, NGRAMS] = np.maximum(outputs.lengths[:, None] - np.arange(ORDER), 0)
    table[:, REFERENCE_LENGTH] = references.lengths

    # An n-gram is numbered by its row and words. Only those that both sides have can grow into a match.
    starts, grams = np.arange(len(words)), rows
    for order in range(ORDER):
        fits = starts + order < ends[starts]
        starts = starts[fits]
        distinct, grams = np.unique(
            grams[fits] * (len(vocabulary) + 1) + words[starts + order], return_inverse=True
        )
        in_output = starts < len(outputs.words)
        matches = np.minimum(
            *(np.bincount(grams[side], None, len(distinct)) for side in (in_output, ~in_output))
        )
        row_of_gram = np.zeros(len(distinct), np.intp)
        row_of_gram[grams] = rows[starts]
        table[:, order] = np.bincount(row_of_gram, matches, size)
        shared = matches[grams] > 0
        starts, grams = starts[shared], grams[shared]
    return table


def corpus_bleu(sums: Floats) -> Floats:
    """From statistics shaped (..., keys, width). It is 0 if no output is long enough to have a 4-gram."""
    totals = sums.sum(axis=-2)
    return np.where(totals[..., NGRAMS][..., -1] > 0, sentence_bleu(totals), 0)


def sentence_bleu(table: Floats) -> Floats:
    """Brevity penalty × the geometric mean of the precisions of the orders that the output has.

    The k-th order without a match counts as 1 / 2^k of a match.
    """
    matches, ngrams = table[..., MATCHES], table[..., NGRAMS]
    smoothed = np.where(matches > 0, matches, 0.5 ** np.cumsum(matches == 0, axis=-1))
    logs = np.log(np.where(ngrams > 0, ratio(smoothed, ngrams), 1))
    brevity = np.minimum(1 - table[..., REFERENCE_LENGTH] / np.maximum(ngrams[..., 0], 1), 0)
    mean = logs.sum(axis=-1) / np.maximum((ngrams > 0).sum(axis=-1), 1)
    return np.where(matches[..., 0] > 0, np.exp(brevity + mean), 0)
