"""The voting rules, and the label that a vote gives each item."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from scoring.items import MISSING, Column, Fact, Label, Labels
from scoring.problems import InputError, Problem
from scoring.tasks.base import Task


class Rule(NamedTuple):
    """A fact is kept if `yes` × the members that give it − `no` × those that do not reaches `needed`."""

    yes: int
    no: int
    needed: int

    def quorum(self, members: int) -> int:
        """The fewest votes that keep a fact."""
        return -(-(self.needed + self.no * members) // (self.yes + self.no))


RULES = {"union": Rule(1, 0, 1), "intersection": Rule(0, 1, 0), "majority": Rule(1, 1, 1)}


def rule_named(name: str) -> Rule:
    if name not in RULES:
        raise InputError(Problem("", f"There is no rule {name!r}", f"Choose one of: {', '.join(RULES)}."))
    return RULES[name]


def depth(task: Task, fact: Fact) -> int:
    """How long the chain of facts is that this one requires. A vote settles those first."""
    required = task.requires(fact)
    return 0 if required is None else 1 + depth(task, required)


def vote(task: Task, members: Sequence[Labels], rule: Rule) -> Labels:
    """Members come best first: of conflicting facts with equal votes, the better member's stays.

    An item that no member answers stays unanswered.
    """
    quorum = rule.quorum(len(members))
    depth_of = cache(lambda fact: depth(task, fact))
    constrained = is_constrained(task)

    def elect(labels: tuple[Sequence[Fact], ...]) -> Label:
        votes = Counter(chain.from_iterable(labels))
        passed = [fact for fact, count in votes.items() if count >= quorum]
        if not constrained:
            return frozenset(passed)
        kept: list[Fact] = []
        # The sort is stable, and the counter lists facts by the first member that gives them.
        for fact in sorted(passed, key=lambda fact: (depth_of(fact), -votes[fact])):
            required = task.requires(fact)
            if (required is None or required in kept) and not any(task.conflict(k, fact) for k in kept):
                kept.append(fact)
        return frozenset(kept)

    # Sorted, because the order of a set changes from run to run.
    ordered = [Column(m.codes, [tuple(sorted(label)) for label in m.values]) for m in members]
    unanswered = np.all([member.where(MISSING) for member in members], axis=0).tolist()
    ballots = zip(unanswered, zip(*ordered, strict=True), strict=True)
    return Column.of(MISSING if missing else elect(labels) for missing, labels in ballots)


def is_constrained(task: Task) -> bool:
    """Whether a fact's fate can depend on other facts."""
    return type(task).requires is not Task.requires or type(task).conflict is not Task.conflict
