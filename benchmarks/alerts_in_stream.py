"""False alerts and detection in simulated post streams, through the whole engine.

Usage: python -m benchmarks.alerts_in_stream [--worlds N] [--seed N]

Each world has its own language, volume, regions, seasons and growth. It runs for a year with two news spikes and
nothing to find. Then one symptom triples for a week, and four weeks later 25 authors share an unusual combination.
"""

import argparse
from collections import Counter

import numpy as np

from tests.pipeline import Pipeline
from tests.simulated_posts import FIRST_WEEK, LANGUAGES, World, label

STATES = ("US-TX", "US-CA", "US-NY", "US-FL", "US-WA", "US-OH", "GB", "FR", "DE", "ES", "BR-SP", "BR-RJ", "MX", "IN")
SYNDROMES = [
    ("rash", "joint pain", "fever"),
    ("jaundice", "vomiting"),
    ("stiff neck", "headache", "fever"),
    ("cough", "rash"),
    ("dizziness", "joint pain", "diarrhea", "rash"),
]


def run(seed):
    random = np.random.default_rng(seed)
    world = World(
        posts=int(random.choice([2_000, 4_000, 10_000])),
        regions=STATES[: random.choice([1, 3, 14])],
        language=LANGUAGES[seed % len(LANGUAGES)],
        seasons=float(random.choice([0, 0.5, 1])),
        growth=float(random.choice([0.7, 1, 2.5])),
        seed=seed,
    )
    pipeline, syndrome = Pipeline(), SYNDROMES[random.integers(len(SYNDROMES))]
    for number in range(52):
        pipeline.send(world.week(number) + world.news(number, 300 * (number in (20, 40)), syndrome))
    found = Counter(f"false {alert.kind}" for alert in pipeline.alerts)
    found["quiet years with over one false outbreak"] = int(found["false outbreak"] > 1)

    symptom = str(random.choice(["fever", "cough", "headache"]))
    counts = [pipeline.board.counts.week("post", FIRST_WEEK + n)["all"].get(f"{symptom}:ill", 0) for n in range(48, 52)]
    alerts = pipeline.send(world.week(52) + world.reports(52, round(2 * np.mean(counts)), [symptom]))
    found["triplings found"] = int(any(f"{symptom}:ill" in one.signals and one.week == label(52) for one in alerts))
    found["alerts for them"] = len(alerts)

    pipeline.send(world.weeks(range(53, 56)))
    alerts = pipeline.send(world.week(56) + world.reports(56, 25, syndrome, (2, 4), world.regions[0]))
    alerts = [one for one in alerts if one.kind == "new_syndrome"]
    found["syndromes found"] = int(any(len(set(one.signals) & set(syndrome)) >= 2 for one in alerts))
    found["alerts for those"] = len(alerts)
    print(f"{world}, usually {np.mean(counts):.0f} with {symptom}: {dict(found)}", flush=True)
    return found


def run_large(seed):
    """25 authors in one week of 100,000 posts, after only two weeks of history."""
    world, pipeline = World(100_000, STATES, LANGUAGES[seed % len(LANGUAGES)], seasons=1, seed=seed), Pipeline()
    syndrome = SYNDROMES[seed % len(SYNDROMES)]
    pipeline.send(world.weeks(range(3)) + world.reports(2, 25, syndrome, region=STATES[0]))
    print(f"Planted {syndrome} among 100,000 posts:", [alert.id for alert in pipeline.alerts], flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worlds", type=int, default=20)
    parser.add_argument("--seed", type=int, default=200)
    arguments = parser.parse_args()
    total = sum(map(run, range(arguments.seed, arguments.seed + arguments.worlds)), Counter())
    print(f"In {arguments.worlds} simulated worlds: {dict(total)}")
    for seed in range(arguments.seed, arguments.seed + len(SYNDROMES)):
        run_large(seed)


if __name__ == "__main__":
    main()
