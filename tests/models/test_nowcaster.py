import math

import numpy as np
import pytest
from river import checks, linear_model

from weekcast.models.nowcaster import Nowcaster


def taught(weeks=150, **parameters):
    """The figure moves exactly as `searches` does."""
    random, model = np.random.default_rng(0), Nowcaster(**parameters)
    for move, noise in random.normal(0, 0.3, (weeks, 2)):
        model.learn_one({"latest": 100.0, "searches": move, "noise": noise}, 100 * math.exp(move))
    return model


@pytest.mark.parametrize("check", list(checks.yield_checks(Nowcaster())), ids=lambda check: check.__name__)
def test_it_passes_rivers_checks(check):
    check(Nowcaster())


def test_it_finds_the_signal_that_matters():
    model = taught()
    value, effects, _ = model.explain_one({"latest": 100.0, "searches": 0.4, "noise": -0.4})
    assert value == pytest.approx(100 * math.exp(0.4), rel=0.1)
    assert effects["searches"] == pytest.approx(value - 100, rel=0.3)
    assert model.ranking()[0][0] == "searches"


def test_a_missing_signal_is_unknown_and_not_a_fall():
    model = taught()
    assert model.predict_one({"latest": 100.0}) == pytest.approx(100, rel=0.1)
    assert model.predict_one({"latest": 100.0, "searches": math.nan}) == model.predict_one({"latest": 100.0})


def test_a_spike_counts_no_more_than_a_large_move():
    model = taught()
    assert model.predict_one({"latest": 100.0, "searches": 50}) == model.predict_one({"latest": 100.0, "searches": 2})


def test_learning_a_day_again_revises_its_figure():
    mistaken, revised, right = Nowcaster(), Nowcaster(), Nowcaster()
    for week in range(20):
        for model in (mistaken, revised, right):
            model.learn_one({"day": 7 * week, "latest": 10.0}, 30.0 if week == 18 and model is not right else 12.0)
    revised.learn_one({"day": 7 * 18}, 12.0)
    first, second, third = (model.predict_one({"day": 140, "latest": 10.0}) for model in (mistaken, revised, right))
    assert abs(second - third) < abs(first - third) / 4


def test_a_gap_that_came_up_once_does_not_displace_a_practised_one():
    model = taught()
    model.learn_one({"latest": 100.0, "gap": 2, "searches": 0.0}, 100.0)
    assert model.predict_one({"latest": 100.0, "gap": 2, "searches": 0.4}) == pytest.approx(
        100 * math.exp(0.4), rel=0.1
    )


def test_another_regressor_can_take_the_place_of_the_ridges():
    model = taught(200, regressor=linear_model.BayesianLinearRegression())
    value, effects, _ = model.explain_one({"latest": 100.0, "searches": 0.4})
    assert 125 < value < 170
    assert effects["searches"] > 20
