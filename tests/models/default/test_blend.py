"""Two estimates are weighed by their past errors."""

import numpy as np
import pytest

from weekcast.models.default.blend import Blend
from weekcast.models.default.explanation import Explanation
from weekcast.models.default.terms import week_row
from weekcast.models.maths.scale import LogScale

SCALE = LogScale(mean=100.0, shift=1e-9)


def blended(blend, main, other, weeks):
    """The estimate after `weeks` weeks with a figure of 100, and these two estimates in each."""
    rows = np.concatenate([week_row(100.0, 7.0 * week, 2, np.full(4, 100.0), np.zeros(1)) for week in range(weeks + 1)])
    estimates = Explanation(main, {}), Explanation(other, {})
    for week in range(weeks + 1):
        blend.record(7.0 * week, *estimates)
    return blend.of(rows, SCALE, *estimates).value


@pytest.mark.parametrize(("main", "other"), [(100.0, 120.0), (120.0, 100.0)])
def test_the_one_that_was_right_takes_over(main, other):
    assert blended(Blend(odds=0.3, reach=1.0), main, other, weeks=100) == pytest.approx(100, rel=0.01)


def test_a_wild_estimate_counts_only_as_far_as_its_reach():
    assert blended(Blend(odds=1.0, reach=0.3), 100.0, 1e6, weeks=0) == pytest.approx(100 * np.exp(0.3 / 2))
