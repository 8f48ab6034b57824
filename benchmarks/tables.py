"""CPU time of reading simulated tables. Those of signals stand beside NumPy's reader for tables with missing cells.

python benchmarks/tables.py
"""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

from weekcast.connectors.tables import read_official_series, read_signals
from weekcast.schemas.settings.imports import TableOptions
from weekcast.schemas.weeks import Calendar

WEEKS = 660
ROWS = 1_000_000


def simulate(path: Path, signals: int, decimals: bool) -> None:
    """One cell in twenty is empty."""
    random = np.random.default_rng(0)
    counts = random.poisson(np.exp(random.normal(4, 2, signals)), (WEEKS, signals))
    values = (counts * random.random(counts.shape)).round(5) if decimals else counts
    cells = np.where(random.random(counts.shape) < 0.05, "", values.astype(str))
    lines = [",".join(["week", *(f"signal {number}" for number in range(signals))])]
    lines += [",".join([Calendar.ISO.label(week), *row]) for week, row in enumerate(cells.tolist(), 2_000)]
    path.write_text("\n".join(lines) + "\n")


def simulate_figures(path: Path) -> None:
    """A million rows: 200 regions, 5 age groups and 1,000 weeks."""
    keys = product(range(200), ("total", "0-4", "5-14", "15-64", "65+"), map(Calendar.ISO.label, range(1_800, 2_800)))
    rates = np.random.default_rng(0).uniform(0, 1_000, ROWS).round(1).tolist()
    rows = (f"Area {area},{week},ILI,{age},{rate}\n" for (area, age, week), rate in zip(keys, rates, strict=True))
    path.write_text("region,yearweek,indicator,age,value\n" + "".join(rows))


def simulate_cases(path: Path) -> None:
    """A million cases over four years, each reported within 30 days."""
    random = np.random.default_rng(0)
    onsets = np.datetime64("2020-01-01") + random.integers(0, 1_460, ROWS)
    days = zip(onsets.astype(str), (onsets + random.integers(0, 30, ROWS)).astype(str), strict=True)
    path.write_text("id,onset,reported\n" + "".join(f"{at},{one},{two}\n" for at, (one, two) in enumerate(days)))


def best_seconds(read: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        start = time.process_time()
        read()
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "signals.csv")
        for signals, decimals in ((300, False), (3_000, False), (3_000, True)):
            simulate(path, signals, decimals)
            ours = best_seconds(partial(read_signals, path, Calendar.ISO))
            peer = best_seconds(partial(np.genfromtxt, path, delimiter=",", skip_header=1))
            size = f"{WEEKS} x {signals} {'decimals' if decimals else 'counts'}"
            print(f"{size}: weekcast {ours:.2f} s, numpy.genfromtxt {peer:.2f} s, ratio {peer / ours:.1f}")
        for name, write in (("figures", simulate_figures), ("cases", simulate_cases)):
            write(path)
            read = partial(read_official_series, path, Calendar.ISO, options=TableOptions(cases=name == "cases"))
            print(f"{ROWS:,} rows of {name}: weekcast {best_seconds(read):.1f} s")


if __name__ == "__main__":
    main()
