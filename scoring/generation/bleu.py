"""BLEU-4 from 0 to 1. sacrebleu scores each sentence, and its counts add up to those of any set of them."""

from collections.abc import Iterable, Sequence

import numpy as np

from scoring.counts import Floats, Metric
from scoring.metrics import ratio

ORDER = 4
MATCHES, NGRAMS, REFERENCE_LENGTH = slice(0, ORDER), slice(ORDER, 2 * ORDER), 2 * ORDER
"""The numbers in a row of counts. The output's length is its number of 1-grams."""


def score_sentences(
    outputs: Iterable[str], references: Iterable[Sequence[str]], tokenize: str
) -> tuple[Floats, Floats]:
    """For each output with its references: a row of counts, and its smoothed sentence BLEU."""
    import sacrebleu

    scores = map(sacrebleu.BLEU(tokenize=tokenize, effective_order=True).sentence_score, outputs, references)
    rows = ((*score.counts, *score.totals, score.ref_len, score.score) for score in scores)
    table = np.fromiter(rows, (np.float64, REFERENCE_LENGTH + 2))
    return table[:, :-1], np.minimum(table[:, -1] / 100, 1)


def corpus_bleu(sums: Floats) -> Floats:
    """Brevity penalty × the geometric mean of the precisions, from counts shaped (..., keys, width).

    It takes arrays, since a significance test needs it for thousands of sums at once. As in sacrebleu, the
    k-th order without a match counts as 1 / 2^k of a match, and a corpus without a 4-gram scores 0.
    """
    totals = sums.sum(axis=-2)
    matches, ngrams = totals[..., MATCHES], np.maximum(totals[..., NGRAMS], 1)
    smoothed = np.where(matches > 0, matches, 0.5 ** np.cumsum(matches == 0, axis=-1))
    brevity = np.minimum(1 - totals[..., REFERENCE_LENGTH] / ngrams[..., 0], 0)
    score = np.exp(brevity + np.log(ratio(smoothed, ngrams)).mean(axis=-1))
    return np.where((matches[..., 0] > 0) & (totals[..., NGRAMS][..., -1] > 0), score, 0)


BLEU = Metric("bleu", "BLEU", "Corpus BLEU-4, as sacrebleu computes it.", "ngrams", corpus_bleu)
