"""An averaged perceptron that tags a sequence, with Viterbi decoding.

`features` has a row of feature numbers per token, where 0 stands for none. Sequence i has the tokens from
`starts[i]` up to `starts[i + 1]`. `steps[a, b]` scores tag b after tag a; tag 0 stands before and after all.
"""

import numpy as np
from numpy.typing import NDArray

from scoring.ensembles.oracle.jit import kernel
from scoring.items import Indices

Weights = NDArray[np.float32]


@kernel
def _best_tags(features: Indices, allowed: Indices, weights: Weights, steps: Weights) -> Indices:
    scores = np.full((len(features), len(steps)), -np.inf, np.float32)
    # The inner loops run over all tags, allowed or not, since they then use vector instructions.
    for at in range(len(features)):
        own = scores[at]
        for before in allowed[: len(allowed) if at else 1]:
            so_far, step = scores[at - 1, before] if at else np.float32(0), steps[before]
            for tag in range(len(own)):
                own[tag] = max(own[tag], so_far + step[tag])
        for feature in features[at]:
            for tag in range(len(own)):
                own[tag] += weights[feature, tag]
    tags, after = np.zeros(len(features), np.intp), 0
    for at in range(len(features) - 1, -1, -1):
        for tag in allowed:
            if scores[at, tag] + steps[tag, after] > scores[at, tags[at]] + steps[tags[at], after]:
                tags[at] = tag
        after = tags[at]
    return tags


@kernel
def decode(
    features: Indices, starts: Indices, allowed: NDArray[np.bool_], weights: Weights, steps: Weights
) -> Indices:
    """Each token's tag. `allowed` has a row of possible tags per sequence."""
    tags = np.zeros(len(features), np.intp)
    for row in range(len(allowed)):
        start, end = starts[row], starts[row + 1]
        for at, tag in enumerate(
            _best_tags(features[start:end], np.nonzero(allowed[row])[0], weights, steps)
        ):
            tags[start + at] = tag
    return tags


@kernel
def train(
    features: Indices,
    starts: Indices,
    allowed: NDArray[np.bool_],
    right: Indices,
    order: Indices,
    weights: Weights,
    steps: Weights,
    mean_weights: Weights,
    mean_steps: Weights,
) -> None:
    """Learn from the sequences in `order`. The means, which start as copies, end as the average over all."""
    for done, row in enumerate(order):
        start, end = starts[row], starts[row + 1]
        guess = _best_tags(features[start:end], np.nonzero(allowed[row])[0], weights, steps)
        remaining = 1 - done / len(order)
        for sign, tags in ((1, right[start:end]), (-1, guess)):
            for at in range(len(tags) + 1):
                before, tag = tags[at - 1] if at else 0, tags[at] if at < len(tags) else 0
                steps[before, tag] += sign
                mean_steps[before, tag] += sign * remaining
                if at < len(tags) and guess[at] != right[start + at]:
                    for feature in features[start + at]:
                        if feature:
                            weights[feature, tag] += sign
                            mean_weights[feature, tag] += sign * remaining
