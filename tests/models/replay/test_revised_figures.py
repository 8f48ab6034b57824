"""Figures that are revised, on simulated series."""

from dataclasses import replace

import numpy as np

from tests.histories import FIRST, ISO, epidemics, history_of
from weekcast.models.contract import Figures
from weekcast.models.registry import make_forecaster

WEEKS = 90
TOTALS = np.random.default_rng(0).poisson(5 * epidemics(WEEKS))


def reported(shares, rewrite=1.0):
    """Counts that come in these shares. In week 60 the whole history is published again, times `rewrite`."""
    random, rows = np.random.default_rng(1), []
    counts = [np.cumsum(random.multinomial(total, shares)) for total in TOTALS]
    for release in range(WEEKS + len(shares)):
        for week in range(min(release + 1, WEEKS)):
            if release - week < len(shares) or (release == 60 and rewrite != 1):
                count = counts[week][min(release - week, len(shares) - 1)]
                rows.append((FIRST + week, ISO.end(FIRST + release), round(count * (rewrite if release >= 60 else 1))))
    return replace(history_of(TOTALS, delay=0), figures=Figures.of(rows))


def unsettled(history, first):
    rounds = make_forecaster(history.target).rounds([history], range(FIRST + first, FIRST + WEEKS), horizons=True)
    return [one for (own,) in rounds for one in own if one.horizon <= 0]


def test_nearly_complete_counts_are_never_estimated_below_what_is_reported_and_are_covered():
    history = reported([0.98, 0.015, 0.005])
    estimates = unsettled(history, 10)
    for one in estimates:
        assert one.quantiles[0] >= history.figures.known(ISO.end(one.week - one.horizon))[one.week]
    newest = [one for one in estimates if one.horizon == 0]
    assert np.mean([one.quantiles[1] <= TOTALS[one.week - FIRST] <= one.quantiles[-2] for one in newest]) > 0.92
    ladder = [history.figures.known(ISO.end(one.week))[one.week] / 0.98 - TOTALS[one.week - FIRST] for one in newest]
    assert np.mean([abs(one.estimate - TOTALS[one.week - FIRST]) for one in newest]) < 1.25 * np.abs(ladder).mean()


def test_a_rewrite_of_the_history_is_not_learned_as_a_revision():
    def error(rewrite):
        estimates = unsettled(reported([0.7, 0.2, 0.1], rewrite), 61)
        return np.mean([abs(one.estimate / rewrite - TOTALS[one.week - FIRST]) for one in estimates])

    assert error(1.5) < 1.1 * error(1.0)
