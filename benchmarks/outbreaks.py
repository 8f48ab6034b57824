"""False alarms and detection of the outbreak methods, on simulated series and on real salmonella counts.

Usage: python benchmarks/outbreaks.py [DATA] [--seed N] [--replicates N]

The simulation has the design of Noufaily et al. (2013): 42 scenarios of 624 weeks, four outbreaks in the years before
the last 49 weeks, and one in them, of 1 to 10 standard deviations.
"""

import argparse
import csv
from datetime import date
from itertools import product
from pathlib import Path

import numpy as np

from weekcast.models.detectors import Detector, Weekly
from weekcast.schemas.settings.alerts import AlertSettings, FarringtonSettings
from weekcast.schemas.weeks import Calendar

WEEKS, JUDGED = 624, 49
FAMILIES = [  # log level, trend, cosine, sine, dispersion
    (0.1, 0.0025, 0.6, 0.6, 1.5),
    (-2.0, 0.005, 0.1, 0.3, 2.0),
    (1.5, 0.003, 0.2, -0.4, 1.0),
    (0.5, 0.002, 0.5, 0.5, 5.0),
    (2.5, 0.001, 1.0, 0.1, 3.0),
    (3.75, 0.001, 0.1, -0.1, 1.1),
    (5.0, 0.0001, 0.05, 0.01, 1.2),
]
METHODS = {
    "default": AlertSettings(),
    "EARS C1": AlertSettings("ears-c1"),
    "EARS C2": AlertSettings("ears-c2"),
    "EARS C3": AlertSettings("ears-c3"),
    "Farrington Flexible": AlertSettings("farrington"),
    "Farrington Flexible, 5 years, 10 periods": AlertSettings("farrington", farrington=FarringtonSettings(5, 10)),
}


def simulate(replicates, seed):
    """Counts by week and series, and which of the judged weeks lie in the planted outbreak."""
    random, t, series, planted = np.random.default_rng(seed), np.arange(1, WEEKS + 1), [], []
    for (level, trend, cosine, sine, dispersion), harmonics, trending in product(FAMILIES, range(3), range(2)):
        angles = 2 * np.pi * np.outer(np.arange(1, harmonics + 1), t) / 52
        mean = np.exp(level + trending * trend * t + (cosine * np.cos(angles) + sine * np.sin(angles)).sum(axis=0))
        for replicate in range(replicates):
            rates = random.gamma(mean / (dispersion - 1), dispersion - 1) if dispersion > 1 else mean
            counts, inside = random.poisson(rates).astype(float), np.zeros(WEEKS, bool)
            earlier = [(random.integers(312, WEEKS - JUDGED), random.choice([2, 3, 5, 10])) for _ in range(4)]
            for start, size in [*earlier, (random.integers(WEEKS - JUDGED, WEEKS), replicate % 10 + 1)]:
                cases = random.poisson(size * np.sqrt(dispersion * mean[start]))
                weeks = start + random.lognormal(0, 0.5, cases).astype(int)
                np.add.at(counts, weeks[weeks < WEEKS], 1)
            inside[start : weeks.max(initial=start) + 1] = True
            series.append(counts)
            planted.append(inside[-JUDGED:])
    return np.array(series).T, np.array(planted).T


def alarms(settings, counts, judged, first_week=2000):
    """Each series is judged as if it were the only one watched."""
    series = Weekly(Calendar.ISO, first_week, counts, np.ones_like(counts))
    return Detector(settings).judge(series, len(counts) - judged, np.ones(judged))[1]


def salmonella(data):
    """The counts, whether each test week is in a labelled outbreak, and the first week."""
    train, test = (
        list(csv.DictReader((data / "outbreaks" / f"salmonella_{part}.csv").read_text().splitlines()))
        for part in ("train", "test")
    )
    counts = np.array([[float(row["n_cases"])] for row in train + test])
    first_week = Calendar.ISO.week_of_day(date.fromisoformat(train[0][""]))
    return counts, np.array([row["outbreak"] == "True" for row in test]), first_week


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path)
    parser.add_argument("--seed", type=int, default=2013)
    parser.add_argument("--replicates", type=int, default=50)
    arguments = parser.parse_args()
    counts, planted = simulate(arguments.replicates, arguments.seed)
    print(f"Simulated, {counts.shape[1]:,} series: false alarms per quiet week, outbreaks detected")
    for name, settings in METHODS.items():
        found = alarms(settings, counts, JUDGED)
        print(f"  {name:42} {found[~planted].mean():6.2%} {(found & planted).any(axis=0).mean():6.1%}")
    if arguments.data:
        counts, labelled, first_week = salmonella(arguments.data)
        print(f"Salmonella: alarms in the {(~labelled).sum()} other weeks, and in the {labelled.sum()} outbreak weeks")
        for name, settings in METHODS.items():
            found = alarms(settings, counts, len(labelled), first_week)[:, 0]
            print(f"  {name:42} {found[~labelled].sum():6} {found[labelled].sum():6}")


if __name__ == "__main__":
    main()
