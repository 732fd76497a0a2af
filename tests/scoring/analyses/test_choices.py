"""A form offers each parameter's choices apart from the others', so they must work together."""

from itertools import product

import pytest

import scoring
from scoring.analyses import CATALOGUE
from tests.scoring.analyses.cases import slots_study, tracker_study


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
