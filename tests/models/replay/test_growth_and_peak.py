"""Growth and the peak are calibrated, on simulated series."""

from dataclasses import replace

import numpy as np
import pytest

from tests.histories import FIRST, ISO, family, history_of, regional_counts
from weekcast.engine.backtest import Plan, backtest_many
from weekcast.models.evaluation.calibration import growth_checks, peak_checks
from weekcast.models.registry import make_forecaster
from weekcast.schemas.settings import Target


@pytest.fixture(scope="module")
def results():
    plan = Plan(score_from=FIRST + 52, baselines=False)
    return backtest_many(family(regional_counts(6, 156)), plan=plan).results.values()


def test_growth_lies_in_its_interval_and_rises_as_often_as_said(results):
    checks = [check for one in results for check in growth_checks(one.estimates, one.final_figures)]
    assert 0.84 < np.mean([check.inside for check in checks]) < 0.97
    assert np.mean([check.rose for check in checks if check.probability > 0.8]) > 0.8
    assert np.mean([check.rose for check in checks if check.probability < 0.2]) < 0.2


def test_the_peak_lies_in_its_intervals_and_is_the_figure_once_it_has_passed(results):
    checks = [
        check for one in results for check in peak_checks(ISO, one.estimates, one.final_figures, one.season_names)
    ]
    assert np.mean([check.week_inside for check in checks]) > 0.8
    assert np.mean([check.height_inside for check in checks]) > 0.8
    for result in results:
        (late,) = (one.peak for one in result.estimates if one.week == FIRST + 148)
        top = max(range(FIRST + 110, FIRST + 148), key=result.final_figures.get)
        assert (late.week, late.height) == (ISO.label(top), result.final_figures[top])
        assert late.passed > 0.9


def test_the_reproduction_number_follows_from_the_growth_and_the_generation_time():
    history = history_of(10.5 * 1.3 ** np.arange(12), delay=0)
    plain, timed = (
        make_forecaster(history.target).closing(replace(history, target=target), [FIRST + 11])[0].growth
        for target in (history.target, Target("ili", "IT", delay=0, generation_days=3.5))
    )
    assert plain.rt is None and 0.15 < plain.rate < 0.35 and plain.rising > 0.9
    assert timed.rt == pytest.approx((1 + np.log1p(plain.rate) / 2 / 4) ** 4, abs=0.002)
    assert timed.rt_low < timed.rt < timed.rt_high
