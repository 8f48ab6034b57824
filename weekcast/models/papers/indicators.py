"""Technical indicators of weekly counts, which smooth them and describe how they are moving."""

from itertools import pairwise

import numpy as np

from weekcast.models.contract import Floats

PERIODS = (3, 6, 12)
WEEKS_READ = max(PERIODS) + 1


def indicators(counts: Floats) -> Floats:
    """From `counts[example, week, signal]`, with `WEEKS_READ` weeks ending in the newest, a row for each example.

    For each signal: the count and, over each period, its moving average, its bias from that average, its rate of
    change and its relative strength; then the oscillator of each average against the next longer one. Counts are
    often zero, so ratios add one to the denominator.

    >>> indicators(np.arange(13.0).reshape(1, 13, 1))[0, :5].round(2).tolist()
    [12.0, 11.0, 0.08, 0.3, 1.0]
    """
    now = counts[:, -1]
    averages = [counts[:, -period:].mean(axis=1) for period in PERIODS]
    found = [now]
    for period, average in zip(PERIODS, averages, strict=True):
        before = counts[:, -period - 1]
        movement = np.abs(np.diff(counts[:, -period - 1 :], axis=1)).sum(axis=1)
        net_share = np.divide(now - before, movement, out=np.zeros_like(now), where=movement > 0)
        found += [average, (now - average) / (average + 1), (now - before) / (before + 1), (1 + net_share) / 2]
    found += [(short - long) / (short + 1) for short, long in pairwise(averages)]
    return np.concatenate(found, axis=1)
