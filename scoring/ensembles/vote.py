"""The voting rules, and the label that a vote gives each item."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import chain
from operator import getitem
from typing import NamedTuple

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
    # Ties need an order, and that of a set changes from run to run.
    facts = [list(map(sorted, member.values)) if constrained else member.values for member in members]

    def elect(codes: tuple[int, ...]) -> Label:
        votes: Counter[Fact] = Counter(chain.from_iterable(map(getitem, facts, codes)))
        if not votes and all(m.values[code] == MISSING for m, code in zip(members, codes, strict=True)):
            return MISSING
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

    # Rows in which every member repeats itself, as trackers do from turn to turn, are decided once.
    return Column.of(zip(*(member.codes.tolist() for member in members), strict=True)).map(elect)


def is_constrained(task: Task) -> bool:
    """Whether a fact's fate can depend on other facts."""
    return type(task).requires is not Task.requires or type(task).conflict is not Task.conflict
