"""A task with numbers as labels, a metric in which lower is better, and an analysis of its own."""

import math
from datetime import UTC, datetime

import numpy as np
import pytest
from scipy import sparse

import scoring
from scoring import exports
from scoring.analyses import Analysis, Study, System, analyses_of, table_of
from scoring.counts import Counts, Metric, Tally
from scoring.items import Column, Items
from scoring.metrics import by_name, share
from scoring.tasks.base import Options, Task
from scoring.tasks.presentation import Words
from scoring.testset import Entry, TestSet
from tests.scoring.analyses.cases import rows

SIZE = 40
ERROR = Metric(
    "mae", "MAE", "The mean error.", "error", share, lower_is_better=True, bounds=(0, math.inf), decimals=1
)


class Ratings(Task):
    name, title, entry_format = "ratings", "Ratings", "A number per line."
    metrics = by_name(ERROR)
    words = Words("review", "reviews", examples="reviews")
    label_type, has_facts = float, False
    read_gold = read_entry = None

    def count(self, items, gold, predicted):
        errors = np.abs(np.array(list(gold)) - np.array(list(predicted)))
        cells = np.c_[np.nan_to_num(errors), np.isfinite(errors)]
        return Counts({"error": Tally(("",), 2, sparse.csr_array(cells))})

    def own_analyses(self):
        def largest(study):
            return table_of([{"rating": max(study.test_set.gold)}], {"rating": "Rating"})

        return [Analysis("largest", "The best of the $items", "", largest)]


@pytest.fixture
def study():
    ids = list(map(str, range(SIZE)))
    kinds = {"shop": Column.of("ab"[n % 2] for n in range(SIZE))}
    test_set = TestSet(Ratings(Options()), Items(ids, [{}] * SIZE, kinds), Column.of(map(float, ids)))
    offsets = {"a2": 30, "none": math.nan, "a1": 2, "b1": 9}
    systems = [
        System(
            name,
            name[0],
            Entry(name, "", test_set.gold.map(by.__radd__)),
            received=datetime(2027, 1, day, tzinfo=UTC),
        )
        for day, (name, by) in enumerate(((name, float(by)) for name, by in offsets.items()), 1)
    ]
    return Study(test_set, systems, shuffles=200, gold_sha256="ab" * 32)


def test_the_lowest_error_ranks_first_and_an_undefined_one_not_at_all(study):
    found = scoring.analyse("results", study)
    assert [(cell.text, cell.bold) for cell in found.columns()[-1].cells] == [
        ("2.0", True),
        ("9.0", False),
        ("30.0", False),
        ("–", False),
    ]
    assert [cell.text for cell in found.columns()[0].cells] == ["1", "2", "3", "–"]
    assert [system.name for system in study.best_of_teams] == ["a1", "b1", "none"]
    ranges = rows(scoring.analyse("ranking", study).table, "entry", "best_rank", "worst_rank")
    assert ranges == [("a1", 1, 1), ("b1", 2, 2), ("a2", 3, 3)]
    assert scoring.analyse("over_time", study).table["best"].tolist() == [30, 30, 2, 2]


def test_a_comparison_knows_which_way_is_better(study):
    found = scoring.analyse("comparison", study)
    assert rows(found.table, "a", "difference", "a_is_better") == [("a1", -7, True)]
    assert "paired randomization test over 40 reviews" in found.caption
    with pytest.raises(scoring.InputError, match="has no MAE"):
        scoring.analyse("comparison", study, a="none")


def test_an_axis_is_not_cut_at_one(study):
    figure = scoring.analyse("by_field", study, entry="a2").figure()
    assert figure.layout.xaxis.range is None
    assert figure.data[0].x == (30, 30)


def test_the_report_has_the_tasks_own_analysis_and_words_and_nothing_about_facts(study):
    assert scoring.analyse("largest", study).title == "The best of the reviews"
    applying = {name for name, analysis in analyses_of(study.task).items() if analysis.applies(study)}
    assert not applying & {"confusion", "error_types", "error_overlap", "likely_label_errors"}
    files = scoring.report(study, text=True)
    assert b"39.0" in files["ratings/largest.csv"]
    assert b"Reviews" in files["ratings/dialogues.tex"]
    tex = b"".join(body for name, body in files.items() if name.endswith(".tex")).lower()
    assert not any(word in tex for word in (b"intent", b"utterance", b"slot"))


def test_a_column_of_equal_scores_has_no_bold(study):
    result = scoring.analyse("results", study)
    assert r"\textbf{2.0}" in result.latex()
    equal = exports.printed_column(result.table.assign(mae=0.0)["mae"], "", bold_best=True)
    assert not any(cell.bold for cell in equal.cells)
