import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata

from scoring.counts import Counts, Metric
from scoring.metrics import share
from scoring.ranking import best_per_team, is_better, ranked, ranks
from scoring.scales import Scale
from scoring.tallies import shares


@given(st.lists(st.none() | st.integers(-3, 3)), st.booleans(), st.sampled_from([1e-20, 1, 1e20]))
def test_ranks_equal_scipys_at_any_size_and_skip_undefined_scores(numbers, lower, unit):
    found = ranks([None if n is None else n * unit for n in numbers], lower_is_better=lower)
    known = [n if lower else -n for n in numbers if n is not None]
    assert [rank for rank in found if rank] == rankdata(known, "min").tolist()
    assert [rank is None for rank in found] == [n is None for n in numbers]


def test_ties_by_rounding_share_a_rank_and_keep_their_order():
    scores = {"nan": math.nan, "a": 0.3, "b": 0.1 + 0.2, "c": 0.4}
    assert ranked(scores, scores.get, lower_is_better=False) == [(1, "c"), (2, "a"), (2, "b"), (None, "nan")]
    assert not is_better(0.1 + 0.2, 0.3, lower_is_better=False)
    assert is_better(9.0, None, lower_is_better=True)
    assert not is_better(None, None, lower_is_better=True)


def test_each_team_keeps_its_best():
    scores = {"a1": None, "a2": 3.0, "a3": 2.0, "b1": None, "c1": 0.0}
    assert best_per_team(scores, scores.get, lambda name: name[0], lower_is_better=True) == ["c1", "a3", "b1"]


@pytest.mark.parametrize(
    ("declared", "score"),
    [({}, 0), ({"lower_is_better": True}, None), ({"bounds": (-1, 1)}, None), ({"undefined": "empty"}, None)],
)
def test_nothing_of_nothing_scores_zero_only_where_zero_is_the_worst(declared, score):
    nothing = Counts({"t": shares(np.array([False]), np.array([False]))})
    assert Metric("m", "M", "", "t", share, **declared).score(nothing) == score


def test_a_scale_prints_and_survives_json():
    scale = Scale(True, (0, math.inf), 2)
    assert Scale.from_json(json.loads(json.dumps(scale.to_json(), allow_nan=False))) == scale
    assert Scale.from_json({}) == Scale()
    assert [scale.format(value) for value in (3.014, -0.001, None)] == ["3.01", "0.00", "undefined"]
    assert scale.format(0.5, signed=True) == "+0.50"
