"""A team is told of names that are nearly a class, wherever it may know the classes."""

import pytest

import scoring
from scoring.files import File
from scoring.tasks.base import Options
from scoring.testset import TestSet

GOLD = File("gold.csv", b"text,label\na,positive\nb,neutral\nc,negative\nd,neutral\ne,positive\n")


def entry(name):
    return File("entry.csv", f"label\nPositive\n{name}\nnegative\nneutral\npositive\n".encode())


@pytest.mark.parametrize("task", ["classification", "intent", "multilabel"])
@pytest.mark.parametrize("name", ["neutral.", "ｎｅｕｔｒａｌ", "**Neutral**"])
def test_a_name_that_is_nearly_a_class_is_named_with_its_line(task, name):
    [warning] = scoring.check(TestSet.load(task, GOLD), entry(name))[0].warnings
    assert "count as wrong" in str(warning)
    assert f"line 3: {name!r}, nearest to 'neutral'" in str(warning)


def test_secret_classes_cannot_be_probed():
    test_set = TestSet.load("classification", GOLD, Options(public_classes=False))
    assert not scoring.check(test_set, entry("neutral."))[0].warnings
