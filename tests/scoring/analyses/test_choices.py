"""A form offers each parameter's choices apart from the others', so they must work together."""

from itertools import product

import pytest

import scoring
from scoring.analyses import CATALOGUE
from tests.scoring.analyses.cases import slots_study, tracker_study
from tests.support import class_tasks


@pytest.mark.parametrize("name", ["breakdown", "gains"])
@pytest.mark.parametrize("make", [slots_study, tracker_study])
def test_any_offered_score_goes_with_any_breakdown_or_its_lack_is_stated(make, name):
    study = make()
    offered = {each.name: each.choices for each in CATALOGUE[name].parameters(study)}
    columns = {spec.name: spec.columns for spec in study.task.breakdowns}
    for by, column in product([None, *offered["by"]], offered["column"]):
        given = {"column": column} | ({"by": by} if by else {})
        note = scoring.analyse(name, study, **given).table.attrs["note"]
        is_lacking = by is not None and column not in columns[by]
        assert (f"{offered['column'][column]} is not counted" in note) == is_lacking, given


def test_a_score_that_no_breakdown_has_is_refused():
    with pytest.raises(scoring.InputError, match="nonsense"):
        scoring.analyse("breakdown", slots_study(), column="nonsense")


def test_an_ensembles_test_follows_the_seed():
    gold, entries = class_tasks.small("multilabel", size=200)
    test_set = scoring.load("multilabel", gold)

    def p_values(seed):
        study = scoring.study(test_set, entries, shuffles=200, seed=seed)
        direct = scoring.ensemble(test_set, entries, "majority", shuffles=200, seed=seed).table()
        found = list(scoring.analyse("ensemble", study, rule="majority").table["p_value"])
        assert found == list(direct["p_value"])
        return found

    assert p_values(0) != p_values(1)
