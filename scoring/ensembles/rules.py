"""The rules by which a task's entries can be combined."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from scoring.ensemble_rules import LabelRule, plurality
from scoring.findings import input_error
from scoring.items import Labels
from scoring.tasks.base import Task


class FactRule(NamedTuple):
    """A fact is kept if `yes` × the members that give it − `no` × those that do not reaches `needed`."""

    yes: int
    no: int
    needed: int

    def quorum(self, members: int) -> int:
        """The fewest votes that keep a fact."""
        return -(-(self.needed + self.no * members) // (self.yes + self.no))


Rule = FactRule | LabelRule
RULES = {"union": FactRule(1, 0, 1), "intersection": FactRule(0, 1, 0), "majority": FactRule(1, 1, 1)}


def usual_rules(task: Task) -> dict[str, Rule]:
    """Those that tables and oracles try unless told otherwise."""
    return {**task.ensemble_rules, **(RULES if task.has_facts else {})}


def rules_of(task: Task) -> dict[str, Rule]:
    """All that can be chosen. A task with none has no ensembles."""

    def most_votes(members: Sequence[Labels]) -> Labels:
        return plurality(list(map(task.voted, members)))

    return usual_rules(task) | ({"plurality": most_votes} if task.has_facts else {})


def default_rule(task: Task) -> str:
    return next(iter(task.ensemble_rules), "majority")


def rules_named(task: Task, names: Iterable[str] | None) -> dict[str, Rule]:
    """None stands for the usual ones."""
    offered = rules_of(task)
    chosen = list(usual_rules(task) if names is None else names)
    for name in chosen:
        if name not in offered:
            raise input_error("", f"There is no rule {name!r}", f"Choose one of: {', '.join(offered)}.")
    return {name: offered[name] for name in chosen}
