"""Simulated histories for the three methods."""

import numpy as np

from weekcast.models.contract import Column, Figures, History, Past
from weekcast.schemas.settings import Target
from weekcast.schemas.weeks import Calendar

FIRST = Calendar.ISO.parse("2015-W01")


def history_of(figures, signals, source="post", model="default", **parameters):
    """Each figure is issued in the week after its own."""
    names = sorted(signals)
    issued = [(FIRST + at, Calendar.ISO.end(FIRST + at) + 1, value) for at, value in enumerate(figures)]
    return History(
        Calendar.ISO,
        Target("ili", "US", delay=1, model=model, parameters=parameters),
        Figures.of(issued),
        tuple(Column(source, "US", name) for name in names),
        FIRST,
        np.array([signals[name] for name in names], dtype=float).reshape(len(names), len(figures)).T,
    )


def past_at(history, at):
    """What is known when week number `at`, counted from 0, has closed."""
    return Past(history, FIRST + at, history.figures.known(Calendar.ISO.end(FIRST + at)))


def epidemic(weeks, seed=0):
    """Waves that do not follow the calendar, so that only the signals can tell them."""
    random = np.random.default_rng(seed)
    return 3 + 2 * np.sin(np.arange(weeks) / 3.3) + random.normal(0, 0.05, weeks), random


def noise(random, weeks, count):
    return {f"noise {number}": random.poisson(50, weeks) for number in range(count)}
