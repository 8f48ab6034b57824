"""Figures that are revised, on simulated series."""

import numpy as np
import pytest

from tests.histories import FIRST
from tests.models.replay.triangles import misses, published, triangle, unsettled
from weekcast.schemas.outputs import PROBABILITIES

WEEKS = 80


def wis(quantiles, final):
    above = final - np.array(quantiles)
    return 2 * np.mean(above * (np.array(PROBABILITIES) - (above < 0)))


def chain_ladder(counts, week):
    """The first figure times the quantiles of what the first figures of the last 40 complete weeks grew by."""
    complete = np.arange(max(week - 42, 0), week - 2)
    return counts[week, week] * np.quantile(counts[complete, week] / counts[complete, complete], PROBABILITIES)


@pytest.mark.parametrize("size", [100, 1000])
def test_nearly_complete_counts_are_estimated_as_well_as_by_a_chain_ladder_and_are_covered(size):
    ours, theirs, inside = [], [], []
    for seed in range(3):
        counts = triangle([0.98, 0.015, 0.005], size, WEEKS, seed)
        newest = [one for one in unsettled(published(counts), range(12, WEEKS)) if one.horizon == 0]
        ours += [wis(one.quantiles, counts[one.week - FIRST, -1]) for one in newest]
        theirs += [wis(chain_ladder(counts, week), counts[week, -1]) for week in range(12, WEEKS)]
        inside.append(misses(newest, counts)[1])
    assert np.mean(ours) < np.mean(theirs)
    assert 0.93 < np.mean(inside) < 0.99


@pytest.mark.parametrize("shares", [[0.98, 0.015, 0.005], [0.2, 0.35, 0.3, 0.15]])
@pytest.mark.parametrize("size", [3, 300])
def test_nothing_is_estimated_below_what_is_reported(shares, size):
    counts = triangle(shares, size, 60)
    for one in unsettled(published(counts), range(60)):
        now = one.week - one.horizon - FIRST
        assert one.quantiles[0] >= counts[one.week - FIRST, now]
        assert not one.peak or one.peak.low >= counts[now, now]


@pytest.mark.parametrize("week", [11, 40])
@pytest.mark.parametrize("factor", [1.5, 0.5])
def test_a_rewrite_of_the_history_is_not_learned_as_a_revision(week, factor):
    counts = triangle([0.7, 0.2, 0.1], 1000, week + 12)
    rewritten = np.rint(counts * np.where(np.arange(counts.shape[1]) >= week, factor, 1))
    plain, after = (unsettled(published(one), range(week, week + 12)) for one in (counts, rewritten))
    assert np.abs(misses(after, rewritten)[0]).mean() < 1.15 * np.abs(misses(plain, counts)[0]).mean()
    assert all(one.quantiles[0] >= rewritten[one.week - FIRST, one.week - one.horizon - FIRST] for one in after)


def test_figures_that_fill_up_for_months_are_not_taken_for_rewrites():
    counts = triangle(np.full(13, 1 / 13), 2000)
    estimates = unsettled(published(counts, range(20, 50)), range(35, 50))
    assert abs(misses(estimates, counts)[0].mean()) < 0.05
