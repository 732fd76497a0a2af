import itertools

import pytest

from scoring.statistics import RankRange, rank_ranges, shuffles_needed, too_few_blocks

SCORES = {"c": 0.7, "a": 0.9, "b": 0.8, "d": 0.6}


def table(**p_values):
    return {(a, b): p_values.get(a + b, 0.0001) for a, b in itertools.combinations("abcd", 2)}


def test_clear_differences_give_single_ranks():
    ranking = rank_ranges(SCORES, table(), blocks=100)
    assert not ranking.too_few_blocks
    assert ranking.ranges == {name: RankRange(n, n, n == 1) for n, name in enumerate("abcd", 1)}


def test_entries_that_cannot_be_told_apart_share_ranks():
    ranges = rank_ranges(SCORES, table(ab=0.4, bc=0.2), blocks=100).ranges
    assert [ranges[name] for name in "abc"] == [
        RankRange(1, 2, True),
        RankRange(1, 3, True),
        RankRange(2, 3, False),
    ]


def test_holm_steps_down_and_stops_at_the_first_failure():
    assert rank_ranges(SCORES, table(ab=0.049, ac=0.024, ad=0.016), 100).ranges["a"].worst == 1
    assert rank_ranges(SCORES, table(ab=0.03, ac=0.026, ad=0.016), 100).ranges["a"].worst == 3
    assert rank_ranges(SCORES, table(ab=0.02, ac=0.02, ad=0.02), 100).ranges["a"].worst == 4


def test_too_few_blocks_to_test():
    assert (too_few_blocks(5), too_few_blocks(6), too_few_blocks(100_000, 100)) == (True, False, False)
    ranking = rank_ranges(SCORES, {}, blocks=6)
    assert ranking.too_few_blocks
    assert set(ranking.ranges.values()) == {RankRange(1, 4, True)}


def test_boards_with_one_entry_or_none():
    assert rank_ranges({}, {}, 10).ranges == {}
    assert rank_ranges({7: 0.5}, {}, 1).ranges == {7: RankRange(1, 1, True)}


@pytest.mark.parametrize("entries", [2, 100, 101, 102, 1000])
def test_shuffles_reach_holms_threshold(entries):
    assert 1 / (1 + shuffles_needed(entries)) < 0.05 / (entries - 1)
    assert (shuffles_needed(entries) == 10_000) == (entries <= 101)
