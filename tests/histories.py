"""Simulated histories for the tests of models and of the backtest."""

from dataclasses import replace

import numpy as np

from weekcast.models.contract import Column, Figures, History
from weekcast.schemas.settings import Target
from weekcast.schemas.weeks import Calendar

ISO = Calendar.ISO
FIRST = ISO.parse("2012-W27")


def epidemics(weeks, seed=0, peak=100.0, peak_week=30):
    """A wave a year, each of its own height and timing, on a low background."""
    random, time = np.random.default_rng(seed), np.arange(weeks)
    curve = np.full(weeks, peak / 20)
    for year in range(weeks // 52 + 1):
        centre = 52.18 * year + peak_week + random.normal(0, 3)
        curve += peak * random.lognormal(0, 0.4) * np.exp(-(((time - centre) / 4) ** 2) / 2)
    return curve * random.lognormal(0, 0.08, weeks)


def views(curve, signals=12, seed=0):
    """Counts of which the first three follow the curve."""
    random = np.random.default_rng(seed + 1000)
    follows = (np.arange(signals) < 3) * curve[:, None] / curve.mean()
    return random.poisson(300 * (0.3 + follows) * random.lognormal(0, 0.05, follows.shape)).astype(float)


def history_of(figures, values=None, delay=2, source="pageview/it.wikipedia", **settings):
    """Figures from `FIRST` on, each issued after the delay. NaN is a week that is never reported."""
    rows = [(FIRST + at, ISO.end(FIRST + at + delay), value) for at, value in enumerate(figures) if not np.isnan(value)]
    values = np.empty((0, 0)) if values is None else values
    columns = tuple(Column(source, "all", f"page{at:04}") for at in range(values.shape[1]))
    return History(ISO, Target("ili", "IT", delay=delay, **settings), Figures.of(rows), columns, FIRST, values)


def simulated(weeks=160, signals=12, seed=0, **settings):
    curve = epidemics(weeks, seed)
    return history_of(curve, views(curve, signals, seed), **settings)


def filling_up(curve, delay=1, seed=0):
    """Counts that are published at a sixth of their size, and fill up over two months."""
    random, rows = np.random.default_rng(seed), []
    for at, total in enumerate(random.poisson(curve)):
        shares = np.array([16, 27, 20, 14, 10, 7, 4, 2]) * random.lognormal(0, 0.2, 8)
        counts = np.cumsum(random.multinomial(total, shares / shares.sum()))
        rows += [(FIRST + at, ISO.end(FIRST + at + delay + age), count) for age, count in enumerate(counts)]
    return replace(history_of(curve, delay=delay), figures=Figures.of(rows))


def until(history, week, issued_by=None):
    """What had arrived when the week closed, with the figures issued up to the end of the week `issued_by`."""
    figures = history.figures.only(history.figures.issued <= ISO.end(week if issued_by is None else issued_by))
    return replace(history, figures=figures, values=history.values[: week + 1 - history.first_week])


def in_region(history, region, stratum=None):
    return replace(history, target=Target("ili", region, delay=history.target.delay, stratum=stratum))


def regional_counts(regions, weeks, seed=0, peak=300):
    """Counts by region and week, of one wave that reaches some regions sooner."""
    random, curve = np.random.default_rng(seed), epidemics(weeks + 3, seed, peak)
    return random.poisson([curve[at % 3 :][:weeks] * random.lognormal(0, 0.7) for at in range(regions)]).astype(float)


def family(rows, delay=1):
    return [in_region(history_of(row, delay=delay), f"Area {at}") for at, row in enumerate(rows)]
