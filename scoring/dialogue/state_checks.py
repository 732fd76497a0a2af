"""Signs that an entry of states is not what its team meant. Only `check_case` sees the gold's values."""

from collections import Counter
from collections.abc import Collection

import numpy as np

from scoring.findings import Cause, input_error, quote, suggestion
from scoring.items import MISSING, Column, Indices, Labels
from scoring.problems import EXAMPLES, Objection, Problem

UNKNOWN_SLOT = Cause("slots are not in the test set", "They count as wrong. Check their names.")

FEWEST_DIALOGUES = 10
"""With fewer, states could run on from one dialogue to the next by chance."""
FEWEST_VALUES = 10
"""With fewer in another letter case, they are a tracker's mistakes, and not its way of writing."""


def check_slots(file: str, given: Counter[str], known: Collection[str], is_public: bool) -> list[Problem]:
    """`given` counts each slot's values. If teams do not get the slots, a format check stays silent."""
    unknown = [slot for slot, _ in given.most_common() if slot not in known]
    if not known or 2 * sum(given[slot] for slot in unknown) <= given.total():
        return []
    cause = "gives most of its values to slots that the test set lacks"
    hint = "Name them as the task's data does, and check that the right field was read."
    examples = [quote(slot) + suggestion(slot, known if is_public else ()) for slot in unknown[:EXAMPLES]]
    if is_public:
        raise input_error(file, cause, hint, *examples)
    return [Objection(file, cause, hint, examples=tuple(examples))]


def check_case(file: str, gold: Labels, predicted: Labels, rows: Indices | None) -> None:
    """Refuse an entry of which more values differ from the gold's only in letter case than equal them."""
    shown = slice(None) if rows is None else rows
    equal = recased = 0
    for wanted, given in set(zip(gold.codes[shown].tolist(), predicted.codes[shown].tolist(), strict=True)):
        if (state := predicted.values[given]) is not MISSING:
            right = gold.values[wanted]
            equal += sum(value.lower() != value.upper() for _, _, value in state & right)
            if wrong := state - right:
                missed = {(slot, value.lower()) for _, slot, value in right - state}
                recased += sum((slot, value.lower()) in missed for _, slot, value in wrong)
    if recased >= FEWEST_VALUES and recased > equal:
        hint = 'Write them as the training data does, or have the ontology set "ignore_case".'
        raise input_error(file, "writes most values in another letter case than the gold", hint)


def check_shift(file: str, labels: Labels, sessions: Column[str]) -> None:
    """A state grows through its dialogue and then starts afresh. In a shifted entry it does so a turn off."""
    starts = (np.flatnonzero(np.diff(sessions.codes)[1:-1]) + 2).tolist()

    def mostly_runs_on(offset: int) -> bool:
        pairs = ((labels[start + offset - 1], labels[start + offset]) for start in starts)
        kept = [before <= after for before, after in pairs if before]
        return len(kept) < FEWEST_DIALOGUES or 2 * sum(kept) > len(kept)

    carried = sum(bool(labels[start - 1]) and labels[start - 1] <= labels[start] for start in starts)
    if carried >= FEWEST_DIALOGUES and mostly_runs_on(0) and not (mostly_runs_on(-1) and mostly_runs_on(1)):
        hint = "Its states run on into the next dialogue. Check that no row was added or lost at the start."
        raise input_error(file, "seems to be shifted by one turn", hint)
