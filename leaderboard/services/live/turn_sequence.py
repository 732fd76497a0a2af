"""The turns of a run in their order, and the requests that carry them."""

from functools import lru_cache
from typing import Any

from leaderboard.models import Gold, Run
from leaderboard.services.gold import loading
from leaderboard.services.live import sample_turns
from scoring.findings import input_error, quote
from scoring.formats.facts import label_to_json
from scoring.formats.json import to_json
from scoring.problems import Note, Problem
from scoring.testset import TestSet


class TurnSequence:
    def __init__(self, test_set: TestSet) -> None:
        self.test_set = test_set
        self.turns = list(test_set.turns())
        self.positions = {turn.id: position for position, turn in enumerate(self.turns)}
        self._session_starts: dict[str, int] = {}
        for position, turn in enumerate(self.turns):
            self._session_starts.setdefault(turn.session, position)
        self._shown = [
            {"turn": turn.id, "scored": turn.row is not None, "inputs": turn.inputs} for turn in self.turns
        ]

    def session_start(self, position: int) -> int:
        return self._session_starts[self.turns[position].session]

    def request(self, run: Run, position: int) -> dict[str, Any]:
        """One turn with its session so far. It holds public inputs alone."""
        task = self.test_set.task
        return {
            "run": run.public_id,
            "test": run.test,
            "task": task.name,
            "role": task.options.role,
            "session": self.turns[position].session,
            **self._shown[position],
            "history": self._shown[self.session_start(position) : position],
        }

    def read(self, position: int, answer: object) -> tuple[str, list[Problem]]:
        """An answer's label as JSON, and its warnings.

        What is said to a turn that is not scored is ignored.
        """
        row = self.turns[position].row
        if row is None:
            return "", []
        if not isinstance(answer, dict):
            raise input_error(
                "the answer", "is not a JSON object", "Answer with one, as the task describes it."
            )
        try:
            label, problems = self.test_set.read_answer(row, answer)
        except RecursionError as error:
            raise input_error("the answer", "is nested too deeply", "See the task's format.") from error
        # Refused now, it can be fixed. Refused in the entry's file, it would cost the whole run.
        if flaw := self.test_set.task.validate_label(label):
            raise input_error(
                "the answer", "is not a valid prediction", "See the task's format.", quote(flaw)
            )
        return to_json(label_to_json(label)), [
            problem for problem in problems if not isinstance(problem, Note)
        ]


def for_run(run: Run) -> TurnSequence:
    return _load_for_run(run.gold_id, run.test, run.public_id)


@lru_cache(maxsize=256)
def _load_for_run(gold_id: int, test: bool, _run: str) -> TurnSequence:
    """Cached by run, so that a turn costs no query for the gold."""
    return for_gold(Gold.objects.get(pk=gold_id), test)


def for_gold(gold: Gold, test: bool) -> TurnSequence:
    return _load_for_test_set(loading.open_gold(gold).whole, test)


@lru_cache(maxsize=32)
def _load_for_test_set(test_set: TestSet, test: bool) -> TurnSequence:
    return TurnSequence(sample_turns.invent(test_set) if test else test_set)
