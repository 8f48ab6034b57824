"""Growth and the peak are calibrated, on simulated series."""

from dataclasses import replace

import numpy as np
import pytest

from tests.histories import FIRST, ISO, family, history_of, in_region, regional_counts
from tests.models.replay.triangles import published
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


def test_a_peak_that_has_passed_allows_for_rare_late_revisions():
    random, finals = np.random.default_rng(0), regional_counts(12, 96, peak=3000)
    # In any week, one figure in thirty gets a late batch of cases.
    batches = (random.random((12, 96, 110)) < 1 / 30) * random.uniform(0, 0.05, (12, 96, 110))
    batches *= np.triu(np.tril(np.ones((96, 110)), 10), 1)
    counts = np.rint(finals[..., None] * (1 + batches.cumsum(axis=2)))
    histories = [in_region(published(one), f"Area {at}") for at, one in enumerate(counts)]
    top = 60 + int(finals[:, 60:].sum(axis=0).argmax())
    rounds = make_forecaster(histories[0].target).rounds(histories, range(FIRST + top + 4, FIRST + top + 8))
    peaks = [(own.peak, one[60:, -1].max()) for found in rounds for (own,), one in zip(found, counts, strict=True)]
    assert np.mean([peak.low <= height <= peak.high for peak, height in peaks]) > 0.8
    assert np.median([peak.high / peak.low for peak, _ in peaks]) < 1.1


def test_the_reproduction_number_follows_from_the_growth_and_the_generation_time():
    history = history_of(10.5 * 1.3 ** np.arange(12), delay=0)
    plain, timed = (
        make_forecaster(history.target).closing(replace(history, target=target), [FIRST + 11])[0].growth
        for target in (history.target, Target("ili", "IT", delay=0, generation_days=3.5))
    )
    assert plain.rt is None and 0.15 < plain.rate < 0.35 and plain.rising > 0.9
    assert timed.rt == pytest.approx((1 + np.log1p(plain.rate) / 2 / 4) ** 4, abs=0.002)
    assert timed.rt_low < timed.rt < timed.rt_high
