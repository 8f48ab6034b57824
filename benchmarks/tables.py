"""CPU time of reading simulated signal tables, beside NumPy's reader for tables with missing cells.

python benchmarks/tables.py
"""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from weekcast.connectors.tables import read_signals
from weekcast.schemas.weeks import Calendar

WEEKS = 660


def simulate(path: Path, signals: int, decimals: bool) -> None:
    """One cell in twenty is empty."""
    random = np.random.default_rng(0)
    counts = random.poisson(np.exp(random.normal(4, 2, signals)), (WEEKS, signals))
    values = (counts * random.random(counts.shape)).round(5) if decimals else counts
    cells = np.where(random.random(counts.shape) < 0.05, "", values.astype(str))
    lines = [",".join(["week", *(f"signal {number}" for number in range(signals))])]
    lines += [",".join([Calendar.ISO.label(week), *row]) for week, row in enumerate(cells.tolist(), 2_000)]
    path.write_text("\n".join(lines) + "\n")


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


if __name__ == "__main__":
    main()
