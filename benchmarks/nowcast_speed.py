"""CPU time and memory of the default model on simulated data, beside refitting scikit-learn's `LassoCV` each week.

    OPENBLAS_NUM_THREADS=1 python benchmarks/nowcast_speed.py

The lasso is timed on six evenly spaced weeks and scaled up, since all of them take many minutes.
"""

import resource
import subprocess
import sys
import tempfile
import time
import tracemalloc
import warnings
from pathlib import Path

import numpy as np
from sklearn.linear_model import LassoCV

from weekcast.models.contract import Column, Figures, Floats, History
from weekcast.models.registry import make_forecaster
from weekcast.schemas.csv_text import csv_text
from weekcast.schemas.settings import Target
from weekcast.schemas.weeks import Calendar

ISO, DELAY, WINDOW = Calendar.ISO, 2, 104
FIRST = ISO.parse("2000-W01")


def simulate(weeks: int, signals: int, seed: int = 0) -> tuple[Floats, Floats]:
    """A wave a year, and counts of which one in twenty follows it."""
    random, time_of_year = np.random.default_rng(seed), np.arange(weeks) * 2 * np.pi / 52.18
    figures = np.exp(2 * np.cos(time_of_year) + np.convolve(random.normal(0, 0.1, weeks + 9), np.ones(10), "valid"))
    follows = (np.arange(signals) % 20 == 0) * figures[:, None]
    return figures, random.poisson(100 * (1 + follows) * random.lognormal(0, 0.2, follows.shape)).astype(float)


def history(weeks: int, signals: int, seed: int) -> History:
    figures, values = simulate(weeks, signals, seed)
    rows = [(FIRST + at, ISO.end(FIRST + at + DELAY), figure) for at, figure in enumerate(figures[:-DELAY])]
    columns = tuple(Column("signal/simulated", "all", f"{at:05}") for at in range(signals))
    return History(ISO, Target("ili", "all", delay=DELAY), Figures.of(rows), columns, FIRST, values)


def command_seconds(figures: Floats, values: Floats) -> float:
    """The whole command: start-up, reading, both baselines and writing."""
    labels = [ISO.label(FIRST + at) for at in range(len(figures))]
    with tempfile.TemporaryDirectory() as folder:
        header = ["week", *(f"page{at}" for at in range(values.shape[1]))]
        rows = ([label, *row] for label, row in zip(labels, values.tolist(), strict=True))
        Path(folder, "signals.csv").write_text(csv_text(header, rows))
        Path(folder, "official.csv").write_text(csv_text(["week", "value"], zip(labels, figures.tolist(), strict=True)))
        files = [f"--{name}={name}.csv" for name in ("signals", "official", "out")]
        program = Path(sys.executable).with_name("weekcast")
        subprocess.run([program, "backtest", *files], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def lasso_seconds(figures: Floats, values: Floats) -> float:
    """As ARGO does it: a sliding window of two years, on the logarithms."""
    weeks, features, start = range(WINDOW + DELAY, len(figures)), np.log1p(values), time.process_time()
    sample = weeks[:: len(weeks) // 6 + 1]
    for week in sample:
        window = slice(week - DELAY - WINDOW + 1, week - DELAY + 1)
        standard = (features - features[window].mean(axis=0)) / features[window].std(axis=0)
        with warnings.catch_warnings(action="ignore"):
            LassoCV().fit(standard[window], np.log(figures[window])).predict(standard[[week]])
    return (time.process_time() - start) * len(weeks) / len(sample)


def scaling(weeks: int, signals: int, regions: int) -> str:
    histories, last = [history(weeks, signals, seed) for seed in range(regions)], FIRST + weeks - 1
    forecasters, seconds = [make_forecaster(one.target) for one in histories], []
    for _ in ("cold", "warm"):
        start = time.process_time()
        for forecaster, one in zip(forecasters, histories, strict=True):
            forecaster.current(one, last, None)
        seconds.append(time.process_time() - start)
    return (
        f"| {weeks:,} | {signals:,} | {regions} | {seconds[0]:.2f} | {1000 * seconds[1]:.0f} | {held(histories):.1f} |"
    )


def held(histories: list[History]) -> float:
    """Megabytes that the forecasters keep. They share nothing, so three stand for any number."""
    tracemalloc.start()
    forecasters = [make_forecaster(one.target) for one in histories[:3]]
    for forecaster, one in zip(forecasters, histories, strict=False):
        forecaster.current(one, FIRST + len(one.values) - 1, None)
    size = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return size * len(histories) / len(forecasters) / 1e6


if __name__ == "__main__":
    table = simulate(626, 600)
    ours, theirs = command_seconds(*table), lasso_seconds(*table)
    print(f"12 years, 600 signals: backtest {ours:.1f} s, LassoCV {theirs:.0f} s, {theirs / ours:.0f} times as long\n")
    print("| Weeks | Signals | Regions | Replay, s | Update, ms | Kept, MB |")
    for size in [(313, 600, 1), (626, 600, 1), (1252, 600, 1), (626, 3000, 1), (626, 86, 1), (626, 86, 50)]:
        print(scaling(*size), flush=True)
