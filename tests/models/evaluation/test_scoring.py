import math

import numpy as np
import pytest
from scipy import stats

from tests.histories import FIRST, ISO, epidemics
from weekcast.models.contract import Estimate
from weekcast.models.evaluation.scoring import gain_interval, score
from weekcast.models.periods import season_start
from weekcast.schemas.outputs import PROBABILITIES
from weekcast.schemas.settings import Target


def scored(values, figures, seasons=None):
    spread = 10 * (np.array(PROBABILITIES) - 0.5)
    estimates = [Estimate(week, 0, value, tuple(value + spread)) for week, value in enumerate(values)]
    return score(estimates, dict(enumerate(figures)), dict(enumerate(seasons or "a" * len(values))))


def test_scores_agree_with_their_definitions():
    values, figures = [10, 20, 20, 14, 30, 12], [11, 17, 26, 14, 14, 31]
    scores = scored(values, figures, "aaabbb")
    assert scores.rmse == pytest.approx(math.sqrt((1 + 9 + 36 + 0 + 256 + 361) / 6))
    assert scores.mae == pytest.approx(45 / 6)
    assert scores.pearson == pytest.approx(stats.pearsonr(values, figures)[0])
    assert scores.spearman == pytest.approx(stats.spearmanr(values, figures)[0])
    assert (scores.coverage_50, scores.coverage_90) == (2 / 6, 3 / 6)


def test_a_peak_counts_only_in_a_season_that_shows_it():
    wave, rise = [20 - abs(week - 10) for week in range(21)], list(range(21))
    scores = scored([*wave[1:], 0, *rise, 5], [*wave, *rise, 5], "a" * 21 + "b" * 21 + "c")
    assert (scores.peak_errors, scores.peak_error, scores.peaks_near) == ((-1,), 1, 1)


def test_the_interval_of_a_gain_holds_zero_unless_the_gain_is_steady():
    random = np.random.default_rng(0)
    first, second = random.normal(size=(2, 100))
    assert gain_interval(first, second)[0] < 0 < gain_interval(first, second)[1]
    assert gain_interval(first / 2, first) == pytest.approx((0.5, 0.5))


def test_the_interval_score_equals_its_form_as_a_sum_over_intervals():
    total = abs(13 - 10) / 2
    for level in PROBABILITIES[:11]:
        low, high = 5 + 10 * level, 15 - 10 * level
        total += level * (high - low + max(13 - high, 0) / level)
    assert scored([10], [13]).wis == pytest.approx(total / 11.5)


@pytest.mark.filterwarnings("error")
def test_a_constant_has_no_correlation():
    scores = scored([1, 2, 3], [4, 4, 4])
    assert np.isnan([scores.pearson, scores.spearman, scores.season_pearson]).all()


@pytest.mark.parametrize(("peak_week", "starts"), [(30, range(24, 39)), (4, range(1, 13))])
def test_a_season_starts_when_it_is_quietest(peak_week, starts):
    figures = dict(enumerate(epidemics(260, peak_week=peak_week), FIRST))
    assert season_start(ISO, Target("ili"), figures) in starts
    assert season_start(ISO, Target("ili", season_start=40), figures) == 40
