"""Whether two columns of an entry give the same answers in different ways. The gold plays no part."""

from collections.abc import Sequence

import numpy as np

from scoring.findings import Findings
from scoring.formats import arrays, probabilities
from scoring.formats.spelling import respeller
from scoring.formats.tables import Table
from scoring.items import Column
from scoring.problems import InputError

MAX_CHOICES = 4


def without_restatements(
    table: Table, choices: Sequence[list[int]], classes: Sequence[str]
) -> list[list[int]]:
    """Of a class, its number and its probabilities, the one that says most. All, if any row differs."""
    if not 1 < len(choices) <= MAX_CHOICES:
        return list(choices)
    try:
        answers = [_read_answers(table, columns, classes) for columns in choices]
    except InputError:
        return list(choices)
    first = answers[0][0]
    # Codes go by first occurrence, so they are equal wherever one column only renames the other.
    are_alike = all(np.array_equal(own.codes, first.codes) for own, _ in answers)
    known = set(classes)
    named = [at for at, (own, _) in enumerate(answers) if known.issuperset(own.values)]
    if not are_alike or len({tuple(answers[at][0].values) for at in named}) != 1:
        return list(choices)
    if len(named) < len(choices) and len(first.values) * 2 > len(first):
        # Columns in which little repeats are alike by chance.
        return list(choices)
    return [choices[max(named, key=lambda at: answers[at][1])]]


def _read_answers(table: Table, columns: list[int], classes: Sequence[str]) -> tuple[Column[str], bool]:
    """Each row's class, and whether it is the likeliest of probabilities."""
    findings = Findings(table.file)
    if len(columns) > 1:
        given = probabilities.read_columns(
            {table.field(at): table.array(at) for at in columns}, str, findings
        )
    elif probabilities.are_written((cells := arrays.to_column(table.array(*columns))).values):
        given = probabilities.read_cells(cells, str, findings)
    else:
        return cells.map(respeller(classes)), False
    return Column.of(given.of_classes(classes).likeliest()), True


def estimates(table: Table, scores: int, labels: int) -> bool:
    """Of classes that are numbers: whether a number follows the label on its scale, yet did not decide it."""
    numbers, given = (arrays.to_numbers(table.array(at)) for at in (scores, labels))
    if numbers is None or given is None or not np.isfinite([numbers, given]).all():
        return False
    if not given.min() < np.median(numbers) < given.max():
        return False
    is_decisive = (np.diff(given[np.lexsort((given, numbers))]) >= 0).all()
    return not is_decisive and bool(np.corrcoef(numbers, given)[0, 1] > max(0.5, 3.5 / len(given) ** 0.5))


def contradicts(table: Table, scores: int, labels: int) -> bool:
    """Of two classes: whether a number is neither the label's confidence nor what decided the label."""
    numbers, given = arrays.to_numbers(table.array(scores)), arrays.to_column(table.array(labels))
    if numbers is None or len(given.values) != 2 or numbers.min() >= 0.5:
        return False
    one, other = (numbers[given.codes == code] for code in (0, 1))
    return bool(one.max() > other.min() and other.max() > one.min())
