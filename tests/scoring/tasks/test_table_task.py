"""A plug-in's table task with real-valued labels and an option."""

import numpy as np
import pytest

from scoring import testset
from scoring.counts import Counts
from scoring.formats.json import parse_number
from scoring.formats.roles import Role
from scoring.items import MISSING, answered
from scoring.metrics import by_name
from scoring.tasks.options import Option
from scoring.tasks.table import TableTask
from scoring.values import means, ratio_metric
from tests.scoring.small import file, load, refused, scored

GOLD = "ReviewID,review,stars\nr1,good food,4.5\nr2,cold soup,1\n"


class Ratings(TableTask):
    name = "ratings"
    title = "Rating prediction"
    roles = [Role("label", "rating stars", is_number=True)]
    label_type = float
    has_facts = False
    empty_cell = "0"
    declared_options = [Option("cap", "The largest error that one item can have.", float, default=4.0)]
    metrics = by_name(ratio_metric("error", "Mean error", lower_is_better=True))

    def parse(self, cell):
        return parse_number(cell)

    def count(self, items, gold, predicted):
        cap = self.option_values["cap"]
        given = np.array([0 if label is MISSING else label for label in predicted])
        errors = np.minimum(abs(given - np.array(list(gold))), cap)
        return Counts({"error": means(np.where(answered(predicted), errors, cap))})


@pytest.fixture(autouse=True)
def ratings(monkeypatch):
    monkeypatch.setattr(testset, "task_class", lambda name: Ratings)


def test_numbers_are_scored_with_the_tasks_option():
    entry = "ReviewID;stars;Pred_Stars;confidence\nr2;1;4;0,9\nr1;4,5;3,5;0,1\n"
    assert scored(load("ratings", GOLD), entry).metrics == {"error": 2}
    assert scored(load("ratings", GOLD, options={"cap": "2"}), entry).metrics == {"error": 1.5}
    assert "line 2: 'nan'" in refused(scored, load("ratings", GOLD), "1\nnan\n")
    assert "Set it to a number" in refused(load, "ratings", GOLD, options={"cap": "big"})
    assert "Its options are cap" in refused(load, "ratings", GOLD, options={"cab": 1})


def test_labels_pass_through_live_answers_stored_runs_and_released_gold():
    test_set = load("ratings", GOLD)
    assert test_set.read_answer(0, {"label": 2.5}) == (2.5, [])
    assert 'has no "label"' in refused(test_set.read_answer, 0, {"stars": 2.5})
    assert list(test_set.read(test_set.write(test_set.gold, "run")).labels) == [4.5, 1]
    assert list(load("ratings", test_set.gold_file()).gold) == [4.5, 1]
    run = test_set.read_run(file(test_set.record("r1", 4.5)))
    assert test_set.metrics(test_set.count(run.labels)) == {"error": 2}
    assert scored(test_set, test_set.sample_entry()).metrics == {"error": 2.5}
