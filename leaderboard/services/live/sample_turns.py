"""Invented turns for testing a system. They have the fields of the real ones, and none of their values."""

from collections.abc import Mapping
from typing import Any

from scoring.dialogue.sample_dialogue import SENTENCES, TOPIC
from scoring.items import MISSING, Column, Items
from scoring.testset import TestSet

SESSION = "0"


def invent(real: TestSet) -> TestSet:
    """One short session. If the real ones have turns that are only context, every other turn here is one."""
    indices = range(len(SENTENCES))
    scored = indices[1::2] if any(turn.row is None for turn in real.turns()) else indices
    context = {
        str(index): real.task.sample_inputs(index, index in scored) or _fill(real.items.inputs[0], index)
        for index in indices
    }
    ids, texts = [f"{SESSION}:{index}" for index in scored], [SENTENCES[index] for index in scored]
    inputs = [context[str(index)] for index in scored]
    if "session" in real.items.attributes:
        attributes = {"session": Column.of(SESSION for _ in scored), "turn": Column.of(map(str, scored))}
        if "topic" in real.items.attributes:
            attributes["topic"] = Column.of(TOPIC for _ in scored)
        items = Items(ids, inputs, attributes, texts, {SESSION: context})
    else:
        items = Items(ids, inputs, {}, texts)
    return TestSet(real.task, items, Column.of(MISSING for _ in scored))


def _fill(fields: Mapping[str, Any], index: int) -> dict[str, Any]:
    """A value of the same type for each field."""
    return {name: _sample_value(value, index) for name, value in fields.items()}


def _sample_value(value: Any, index: int) -> Any:
    if isinstance(value, list | tuple):
        return SENTENCES[index].split() if value and isinstance(value[0], str) else []
    return {str: SENTENCES[index], int: 0, float: 0.0, bool: False, dict: {}}.get(type(value))
