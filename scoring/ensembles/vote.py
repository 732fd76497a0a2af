"""The label that a vote gives each item."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from scoring.ensembles.oracle.subsets import Words, as_words
from scoring.ensembles.rules import FactRule, Rule
from scoring.ensembles.vote_matrix import VoteMatrix
from scoring.items import EMPTY, MISSING, Column, Fact, Indices, Label, Labels
from scoring.tasks.base import Task


def depth(task: Task, fact: Fact) -> int:
    """How long the chain of facts is that this one requires. A vote settles those first."""
    required = task.requires(fact)
    return 0 if required is None else 1 + depth(task, required)


def vote(task: Task, members: Sequence[Labels], rule: Rule) -> Labels:
    """Members come best first: of conflicting facts with equal votes, the better member's stays."""
    if not isinstance(rule, FactRule):
        return rule(members)
    no_gold = Column(np.zeros(len(members[0]), np.intp), [EMPTY])
    return decide(task, VoteMatrix.of(no_gold, list(map(task.voted, members))), rule, 2 ** len(members) - 1)


def decide(task: Task, matrix: VoteMatrix, rule: FactRule, subset: int) -> Labels:
    """The vote of one subset of the members. An item that none of them answers stays unanswered."""
    members = as_words([subset], matrix.masks.shape[1])
    voters = matrix.masks & members
    votes = np.bitwise_count(voters).sum(axis=1, dtype=np.intp)
    passed = np.flatnonzero(votes >= rule.quorum(subset.bit_count()))
    items, constrained = matrix.items[passed], is_constrained(task)
    if constrained:  # The sort is stable, so what is left of a tie goes to the fact that sorts first.
        passed = passed[np.lexsort((_best_voter(voters[passed]), -votes[passed], items))]
    numbers = tuple(matrix.fact[passed].tolist())
    ends = items.searchsorted(np.arange(len(matrix.starts))).tolist()
    depth_of = cache(lambda fact: depth(task, fact))

    def resolve(strongest_first: tuple[int, ...]) -> Label:
        facts = map(matrix.facts.__getitem__, strongest_first)
        if not constrained:
            return frozenset(facts)
        kept: list[Fact] = []
        for fact in sorted(facts, key=depth_of):
            required = task.requires(fact)
            if (required is None or required in kept) and not any(task.conflict(k, fact) for k in kept):
                kept.append(fact)
        return frozenset(kept)

    # Items whose facts pass in the same order are decided once.
    labels = Column.of(numbers[start:end] for start, end in pairwise(ends)).map(resolve)
    answered = (members & ~matrix.unanswered).any(axis=1)
    if answered.all():
        return labels
    codes = np.where(answered, labels.codes, len(labels.values))
    return Column(codes, [*labels.values, MISSING]).take(np.arange(len(codes)))


def _best_voter(voters: Words) -> Indices:
    word = (voters != 0).argmax(axis=1)
    first = voters[np.arange(len(voters)), word]
    return 64 * word + np.bitwise_count(~first & (first - np.uint64(1)))


def is_constrained(task: Task) -> bool:
    """Whether a fact's fate can depend on other facts."""
    return type(task).requires is not Task.requires or type(task).conflict is not Task.conflict
