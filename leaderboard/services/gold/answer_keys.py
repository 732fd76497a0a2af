"""Whether a download holds a test set's answers by id or position, in any of its columns."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from operator import eq

from scoring.files import File
from scoring.formats.tables import read_table
from scoring.items import MISSING, Column, Facts, Label, Labels
from scoring.problems import InputError
from scoring.tasks.table import TableTask
from scoring.testset import TestSet

AGREEMENT = 0.9
"""Answers that fix this share of the errors of always giving the commonest label are taken for the gold."""
PART_AGREEMENT = 0.97
"""The same for one part of a label, such as the intent, which a baseline gets right more often."""
NEARLY_PERFECT = 0.95
"""The same for a metric, where answers are seldom equal to their labels, as numbers are."""
FEWEST_ANSWERS = 20
NEARLY_ALL = 0.95
ITEMS_PER_CODE = 5
OUTER_COLUMNS = 20
"""Of a wider table, such as one of probabilities, only so many columns at each end are tried."""


def read_answers(file: File, tolerant: TestSet) -> Iterator[Labels]:
    """As an entry is read, and then from each column, since the gold may stand beside a prediction."""
    try:
        yield tolerant.read(file, accepted=True).labels
    except InputError as error:
        if not error.questions:
            return
    if not isinstance(tolerant.task, TableTask):
        return
    numbers = range(0)
    with suppress(InputError):
        numbers = range(1, len(read_table(file).names) + 1)
    for number in {*numbers[:OUTER_COLUMNS], *numbers[-OUTER_COLUMNS:]}:
        for role in (role for role in tolerant.task.roles if role.is_scored):
            with suppress(InputError):
                yield tolerant.read(file, {role.name: str(number)}, accepted=True).labels


def match_gold(other: TestSet, test_set: TestSet) -> Labels:
    """The labels of another gold file for the items that have the same id and text."""
    by_key = dict(zip(_list_keys(other), other.gold, strict=True))
    return Column.of(by_key.get(key, MISSING) for key in _list_keys(test_set))


def _list_keys(test_set: TestSet) -> Iterable[object]:
    items = test_set.items
    if test_set.task.needs_sessions or not items.texts:
        return items.ids
    return zip(items.ids, items.texts, strict=True)


def is_answer_key(answers: Labels, test_set: TestSet) -> bool:
    pairs = [pair for pair in zip(answers, test_set.gold, strict=True) if pair[0] is not MISSING]
    size = len(test_set.items)
    # Rows that were matched by their text may be the few that unrelated sets share.
    fewest = NEARLY_ALL * size if any(test_set.items.texts or ()) else min(FEWEST_ANSWERS, size)
    if len(pairs) < fewest:
        return False
    given, gold = zip(*pairs, strict=True)
    if _agrees(given, gold, AGREEMENT) or _agrees(_decode(given, gold), gold, AGREEMENT):
        return True
    if not (test_set.task.has_facts and test_set.task.label_type == Facts):
        return _is_nearly_perfect(answers, test_set)
    # Right intents give labels away, even without their slots.
    kinds = {fact[0] for label in set(gold) for fact in label}
    return any(_agrees(_select(given, kind), _select(gold, kind), PART_AGREEMENT) for kind in kinds)


def is_flawless(answers: Labels, test_set: TestSet) -> bool:
    return all(given is MISSING or given == gold for given, gold in zip(answers, test_set.gold, strict=True))


def _decode(codes: Sequence[Label], gold: Sequence[Label]) -> Sequence[Label]:
    """Each as the label that it mostly stands for, unless there are so many that they could fit any gold."""
    if len(set(codes)) > min(2 * len(set(gold)), len(gold) / ITEMS_PER_CODE):
        return codes
    meanings = {
        code: label for (code, label), _ in reversed(Counter(zip(codes, gold, strict=True)).most_common())
    }
    return [meanings[code] for code in codes]


def _select(labels: Sequence[Label], kind: str) -> list[Label]:
    return [frozenset(fact for fact in label if fact[0] == kind) for label in labels]


def _agrees(given: Sequence[Label], gold: Sequence[Label], share: float) -> bool:
    commonest = max(Counter(gold).values())
    return sum(map(eq, given, gold)) - commonest >= share * (len(gold) - commonest) > 0


def _is_nearly_perfect(answers: Labels, test_set: TestSet) -> bool:
    metric = next(iter(test_set.task.metrics.values()))
    score = metric.score(test_set.count(answers))
    return score is not None and not metric.lower_is_better and score >= NEARLY_PERFECT * metric.bounds[1]
