import pytest
from scipy.stats import binom

from scoring.tasks import BUILT_IN
from tests.support.calibration import calibrate
from tests.support.simulators import SIMULATORS

TRIALS = 50


@pytest.mark.parametrize("task", sorted({*BUILT_IN, *SIMULATORS}))
def test_intervals_cover_and_tests_keep_their_level(task):
    """So few trials catch only what is far off. `benchmarks/calibration.py` holds the aims themselves."""
    found = list(calibrate(SIMULATORS[task], blocks=40, trials=TRIALS))
    assert [row for row in found if row.coverage < binom.ppf(0.01, TRIALS, 0.95) / TRIALS] == []
    assert [row for row in found if row.rejections > binom.ppf(0.99, TRIALS, 0.05) / TRIALS] == []
