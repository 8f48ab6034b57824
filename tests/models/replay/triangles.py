"""Simulated reporting triangles: each week's count as it stood at the end of each week."""

from dataclasses import replace

import numpy as np

from tests.histories import FIRST, ISO, epidemics, history_of
from weekcast.models.contract import Figures
from weekcast.models.registry import make_forecaster


def triangle(shares, size, weeks=50, seed=0):
    """By week and release. A mean week has `size` cases, which come in these shares."""
    random, curve = np.random.default_rng(seed), epidemics(weeks, seed, peak_week=20) + 10
    added = np.zeros((weeks, weeks + len(shares)))
    for week, total in enumerate(random.poisson(size * curve / curve.mean())):
        added[week, week : week + len(shares)] = random.multinomial(total, shares)
    return added.cumsum(axis=1)


def published(counts, releases=None, zeros=True, per_week=1):
    """Only what has changed is issued, as from a line list. Without `zeros`, a week appears with its first case."""
    rows, last = [], {}
    for release in range(len(counts) * per_week) if releases is None else releases:
        for week, count in enumerate(counts[: release // per_week + 1, release]):
            if count != last.get(week, None if zeros else 0):
                rows.append((FIRST + week, ISO.start(FIRST) + (release + 1) * 7 * 86400 / per_week, count))
                last[week] = count
    return replace(history_of([1], delay=0), figures=Figures.of(rows))


def unsettled(history, weeks):
    """The estimates of closed weeks, as each of these weeks closed."""
    rounds = make_forecaster(history.target).rounds([history], [FIRST + week for week in weeks], horizons=True)
    return [one for (own,) in rounds for one in own if one.horizon <= 0]


def misses(estimates, counts):
    """The estimates over the final counts, minus one, and the share of those inside the 95% intervals."""
    finals = np.array([counts[one.week - FIRST, -1] for one in estimates])
    low, middle, high = np.array([one.quantiles for one in estimates])[:, [1, 11, -2]].T
    return (middle - finals) / finals.mean(), np.mean((low <= finals) & (finals <= high))
