"""CPU time and memory of `weekcast import` for many regions, on simulated counts.

    python benchmarks/many_series.py
    python benchmarks/many_series.py --regions 400 --years 10
    python benchmarks/many_series.py --program OTHER/.venv/bin/weekcast

It imports the history into a new folder, and then the same file with one more week. Each is a process of its own.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from weekcast.schemas.csv_text import csv_text
from weekcast.schemas.weeks import Calendar

LAST = Calendar.ISO.parse("2024-W06")


def write_table(path: Path, regions: int, weeks: int, left_off: int) -> None:
    """A wave a year, of another height each year and another timing in each region."""
    random, time = np.random.default_rng(0), np.arange(LAST - weeks, LAST + 1)
    heights = np.convolve(random.normal(0, 0.1, len(time) + 19), np.ones(20), "valid")
    waves = 2 * np.cos((time - LAST + random.normal(0, 1.5, (regions, 1))) * 2 * np.pi / 52.18) + heights
    counts = random.poisson(np.exp(waves + random.normal(3, 1, (regions, 1))))
    rows = (
        ("flu", f"District {region + 1}", Calendar.ISO.label(week), count)
        for region, own in enumerate(counts.tolist())
        for week, count in zip(time[: len(time) - left_off].tolist(), own, strict=False)
    )
    path.write_text(csv_text(["target", "region", "week", "value"], rows))


def measured(*command: object) -> str:
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed")
    return f"{usage.ru_utime + usage.ru_stime:.1f} CPU s, {usage.ru_maxrss / 1024:,.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--regions", type=int, default=100)
    parser.add_argument("--years", type=int, default=4)
    parser.add_argument("--program", type=Path, default=Path(sys.executable).with_name("weekcast"))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        table, state = Path(folder, "flu.csv"), Path(folder, "state")
        for name, left_off in (("The first import", 1), ("One more week", 0)):
            write_table(table, arguments.regions, 52 * arguments.years, left_off)
            print(f"{name}: {measured(arguments.program, 'import', table, '--state', state)}", flush=True)


if __name__ == "__main__":
    main()
