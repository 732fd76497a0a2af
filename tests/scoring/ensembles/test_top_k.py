import json
from dataclasses import asdict

import pytest

from scoring.ensembles import RULES, Pool, score_against_k, top_k_table
from tests.scoring.ensembles.plug_ins import Spans, Tags, score, simulate


def test_the_table_takes_the_best_3_5_10_and_all():
    pool = Pool(*simulate(Tags, 0, 150, 11))
    table = top_k_table(pool, shuffles=999)
    assert [(row.k, row.rule) for row in table.rows] == [(k, rule) for k in (3, 5, 10, 11) for rule in RULES]
    assert all(row.metrics == score(pool, row.rule, range(row.k)) for row in table.rows)
    marks = {row.rule: (row.versus["precision"].mark, row.versus["recall"].mark) for row in table.rows[:3]}
    assert marks == {"union": ("−", "+"), "intersection": ("+", "−"), "majority": ("+", "+")}
    assert "not corrected" in table.caption
    assert "same data" in json.dumps(asdict(table), allow_nan=False)


def test_each_metric_is_tested_against_its_own_best_entry():
    pool = Pool(*simulate(Tags, 1, 40, 6))
    table = top_k_table(pool, shuffles=99)
    versus = table.rows[0].versus
    assert len({against.best for against in versus.values()}) > 1
    for metric, against in versus.items():
        best = max(scores[metric] for scores in pool.scores)
        assert against.comparison.score_b == pytest.approx(best) == table.best_single[metric]
        assert against.mark == ""  # 99 shuffles cannot give p < 0.01.


def test_with_teams_only_each_teams_best_takes_part():
    pool, teams = Pool(*simulate(Tags, 2, 40, 6)), "aabbcc"
    best = {next(m for m in pool.members if teams[m.position] == team) for team in teams}
    assert {(row.k, *row.members) for row in top_k_table(pool, teams=teams, shuffles=9).rows} == {
        (3, *sorted(best, key=pool.members.index))
    }
    assert set(score_against_k(pool, teams=teams).members) == best


@pytest.mark.parametrize("task", [Tags, Spans])
def test_the_curve_scores_every_k(task):
    pool = Pool(*simulate(task, 3, 70, 6))
    curve = score_against_k(pool, "accuracy")
    for rule in RULES:
        assert curve.scores[rule] == pytest.approx(
            [score(pool, rule, range(k))["accuracy"] for k in range(1, 7)]
        )
