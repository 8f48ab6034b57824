import numpy as np
import pytest
from river import checks

from weekcast.models.maths.ridge import OnlineRidge


@pytest.mark.parametrize("check", list(checks.yield_checks(OnlineRidge())), ids=lambda check: check.__name__)
def test_it_passes_rivers_checks(check):
    check(OnlineRidge())


def test_learning_one_by_one_equals_a_weighted_fit_to_all():
    rows, targets = np.split(np.random.default_rng(0).normal(size=(30, 4)), [3], axis=1)
    ridge = OnlineRidge(penalty=2, memory=0.9)
    for row, (target,) in zip(rows, targets, strict=True):
        ridge.learn_one(dict(enumerate(row)), target)
    weighted = rows.T * 0.9 ** np.arange(30)[::-1]
    assert ridge.coefficients == pytest.approx(
        np.linalg.solve(weighted @ rows + 2 * np.eye(3), weighted @ targets[:, 0])
    )
