"""Entries without a header that keep the inputs, as in tasks of inflection."""

import pytest

from scoring.files import File
from scoring.tasks.base import Options
from scoring.testset import TestSet

ROWS = [
    (verb, verb + ending, features)
    for verb in ("walk", "jump", "talk", "look")
    for ending, features in (("s", "V;3;SG"), ("ed", "V;PST"), ("ing", "V;PTCP"))
]


def table(rows):
    return File("forms.tsv", "".join("\t".join(row) + "\n" for row in rows).encode())


TEST_SET = TestSet.load(
    "generation", table(ROWS), Options(gold_columns={"text": "1", "label": "2", "input": "3"})
)


@pytest.mark.parametrize(
    "rows",
    [
        ROWS,
        ROWS[::-1],
        [ROWS[1], ROWS[0], *ROWS[2:]],
        [(verb, features, form) for verb, form, features in ROWS],
    ],
    ids=["as the gold", "backwards", "moved within a text", "the prediction last"],
)
def test_the_other_inputs_are_no_predictions_and_match_the_rows(rows):
    assert list(TEST_SET.read(table(rows)).labels) == list(TEST_SET.gold)


def test_a_prediction_that_copies_an_input_is_still_read():
    entry = TEST_SET.read(table((verb, features, features) for verb, _, features in ROWS))
    assert TEST_SET.metrics(TEST_SET.count(entry.labels))["exact_match"] == 0
