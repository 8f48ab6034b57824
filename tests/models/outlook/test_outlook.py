"""What the figures alone lead to, on simulated series."""

from dataclasses import replace

import numpy as np
import pytest

from tests.histories import FIRST, epidemics, family, history_of, regional_counts
from weekcast.models.registry import make_forecaster
from weekcast.schemas.settings import Target

DEFAULT = Target("ili")


def newest(histories, week):
    """By series and horizon."""
    found = make_forecaster(DEFAULT).currents(histories, week, [None] * len(histories))
    return [{one.horizon: one for one in own} for own in found]


def errors(histories, truth, first):
    """Of the first series."""
    rounds = make_forecaster(DEFAULT).rounds(histories, range(FIRST + first, FIRST + len(truth)))
    return np.array([own[0].estimate - truth[own[0].week - FIRST] for own, *_ in rounds])


@pytest.mark.parametrize(("rise", "least"), [((4, 11, 23), 23), ((0, 3, 12), 12)])
def test_an_outbreak_in_small_counts_is_not_estimated_away(rise, least):
    figures = np.r_[np.random.default_rng(0).poisson(1.5, 110).clip(0, 4), rise].astype(float)
    (found,) = newest([history_of(figures)], FIRST + len(figures) + 1)
    assert found[0].estimate >= least
    assert found[0].quantiles[20] > 2 * least
    assert found[0].growth.rising > 0.4


def test_the_peak_of_a_mild_wave_on_a_high_baseline_is_not_carried_on_as_an_outbreak():
    """As the share of visits for flu-like illness is: its winters are only twice its summers."""
    figures = np.r_[1.5 + epidemics(131, peak=1.8), 3.8, 5.7, 8.5]
    (found,) = newest([history_of(figures)], FIRST + len(figures) + 1)
    (quiet,) = newest([history_of(np.r_[np.random.default_rng(0).normal(1.9, 0.2, 131), figures[-3:]])], found[0].week)
    assert found[0].estimate < 0.9 * quiet[0].estimate
    assert quiet[0].estimate > 1.2 * 8.5


def test_rare_cases_get_whole_numbers_and_no_likely_rise():
    figures = np.where(np.arange(100) % 19 == 7, 1.0, 0.0)
    (found,) = newest([history_of(figures)], FIRST + 101)
    assert all(value == round(value) for one in found.values() for value in one.quantiles)
    assert found[1].estimate == 0 and found[1].quantiles[-1] >= 1
    assert found[0].growth.rising < 0.2


def test_an_estimate_from_earlier_years_alone_says_so_and_is_wide():
    figures = epidemics(110)
    (fresh,), (stale,) = (newest([history_of(figures)], FIRST + week) for week in (111, 135))
    assert not any(one.earlier_years_only for one in fresh.values())
    assert all(one.earlier_years_only for horizon, one in stale.items() if horizon >= 0)
    assert (stale[0].growth, stale[0].peak) == (None, None)
    assert stale[0].quantiles[20] > 5 * stale[0].quantiles[2]


def test_a_small_series_borrows_from_its_peers():
    counts = regional_counts(9, 90)
    mean = epidemics(93, peak=8)[:90]
    small = np.random.default_rng(1).poisson(mean).astype(float)
    alone, together = (errors(family([small, *others]), mean, 15) for others in ([], counts))
    assert np.abs(together).mean() < 0.9 * np.abs(alone).mean()


def test_a_related_target_that_comes_sooner_helps_and_a_stranger_costs_little():
    curve = epidemics(110)
    history, noise = history_of(curve, delay=3), np.random.default_rng(0).lognormal(0, 0.3, 110)
    alone, helped, distracted = (
        np.abs(errors([replace(history, related=related)], curve, 50)).mean()
        for related in ({}, *({"visits": history_of(other, delay=1).figures} for other in (7 * curve, noise)))
    )
    assert helped < 0.8 * alone
    assert distracted < 1.02 * alone


def test_the_winter_season_loses_its_weight_in_the_south():
    runs = [make_forecaster(DEFAULT).run([history_of(epidemics(110, peak_week=peak))], FIRST + 110) for peak in (30, 4)]
    north, south = (run.outlook.weights()[1, 2] for run in runs)
    assert south < north / 2
