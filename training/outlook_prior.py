"""Train the prior of the outlook: what epidemic curves usually do next.

    pip install pandas pyarrow
    python training/outlook_prior.py $DATA

Each example is a moment of a public or simulated series (outlook_series.py), often altered so that the prior also
meets faster and slower waves, small counts, noise and short histories. It takes about three minutes on one core.
"""

import argparse
from itertools import pairwise
from pathlib import Path

import numpy as np
from outlook_series import ISO, SIMULATED_SHARE, Source, public_sources, simulated_source

from weekcast.models.contract import Floats
from weekcast.models.maths.gaps import known_mean
from weekcast.models.maths.quantiles import DEVIATES
from weekcast.models.outlook.prior import STEPS, WEIGHTS
from weekcast.models.outlook.shapes import CALENDAR_FEATURES, WINDOW_WEEKS, YEAR_FEATURES, Scales, describe
from weekcast.schemas.outputs import PROBABILITIES

EXAMPLES, NETWORKS, HIDDEN, EPOCHS, BATCH = 500_000, 3, (128, 64), 8, 256
LEARNING_RATE, WEIGHT_DECAY = 4e-3, 0.15
PANDEMICS = [(ISO.parse("2009-W13"), ISO.parse("2010-W08")), (ISO.parse("2020-W11"), ISO.parse("2021-W39"))]
"""These weeks say nothing about the usual calendar."""
TRAINED_QUANTILES = [1, 3, 6, 9, 11, 13, 16, 19, 21]

Examples = tuple[Floats, ...]
"""Features, the changes that followed, weights, and whether the calendar may be learned from."""


def altered(source: Source, random: np.random.Generator) -> Source:
    """Some of the source's series, perhaps at another pace, with other heights of wave, or as noisy counts."""
    count = min(len(source.figures), random.choice([1, 4, 12, 30], p=[0.4, 0.15, 0.25, 0.2]))
    figures, winter = source.figures[random.choice(len(source.figures), count, replace=False)], source.winter
    simulated = changed = not source.share
    if not simulated and random.random() < 0.15:
        before, part = np.divmod(np.arange(0, figures.shape[1] - 1, random.uniform(0.55, 1.15)), 1)
        figures = figures[:, before.astype(int)] * (1 - part) + figures[:, before.astype(int) + 1] * part
        winter, changed = False, True
    if random.random() < 0.5:
        figures, changed = figures ** random.uniform(*(1, 1.8) if source.has_background else (0.6, 1.2)), True
    if changed or random.random() < 0.3:
        noise = random.uniform(0, 0.15, (count, 1)) * (simulated or random.random() < 0.4)
        figures = figures / (known_mean(figures)[:, None] + 1e-12) * np.exp(noise * random.normal(size=figures.shape))
        if random.random() < 0.7:
            means = figures * np.exp(random.uniform(-2.5 if simulated else 0, 7) + random.normal(size=(count, 1)))
            per_case = 1 if random.random() < 0.85 else 0.37
            figures = random.poisson(np.nan_to_num(means)) * per_case + 0 * means
    return source._replace(figures=figures, winter=winter)


def moments(source: Source, random: np.random.Generator) -> Examples | None:
    """Examples from a few weeks of the source, some with their history cut short or full of gaps."""
    count = len(source.figures)
    weeks = np.flatnonzero(np.isfinite(source.figures).mean(axis=0) > 0.3)
    if not len(weeks):
        return None
    weeks = random.choice(weeks, 12 if count < 5 else 4)
    padded = np.pad(source.figures, ((0, 0), (WINDOW_WEEKS - 1, STEPS)), constant_values=np.nan)
    spans = padded[:, weeks[:, None] + np.arange(WINDOW_WEEKS + STEPS)].transpose(1, 0, 2).copy()
    windows, later = spans[..., :WINDOW_WEEKS], spans[..., WINDOW_WEEKS:]
    for window in windows:
        if random.random() < 0.4:
            window[:, : -int(np.exp(random.uniform(0, 5.3)))] = np.nan
        if random.random() < 0.05:
            window[:, :-1][random.random((count, WINDOW_WEEKS - 1)) < 0.2] = np.nan
    scales, anchors = Scales.of(windows), source.first_week + weeks
    features, roughness = describe(windows, scales, anchors)
    start = windows[..., -1] + scales.shift
    changes = np.clip(np.log((later + scales.shift[..., None]) / start[..., None]), -4, 4)
    # An error in logs costs more in a high week, and a rough series must not drown the others.
    weights = np.clip(start / (known_mean(source.figures) + scales.shift), 0.15, 4) ** 0.6 / np.sqrt(roughness + 0.15)
    usual = source.winter & ~np.any([(first <= anchors) & (anchors <= last) for first, last in PANDEMICS], axis=0)
    kept = np.isfinite(changes).any(axis=-1)
    kept &= kept.cumsum(axis=1) <= 6
    return features[kept], changes[kept], weights[kept], np.repeat(usual, kept.sum(axis=1))


def examples(sources: list[Source], random: np.random.Generator) -> Examples:
    shares = np.array([*(source.share for source in sources), SIMULATED_SHARE])
    found, count = [], 0
    while count < EXAMPLES:
        at = random.choice(len(shares), p=shares / shares.sum())
        if some := moments(altered(sources[at] if at < len(sources) else simulated_source(random), random), random):
            found.append([part.astype(np.float32) for part in some])
            count += len(some[0])
    return tuple(map(np.concatenate, zip(*found, strict=True)))


def loss_gradient(answers: Floats, changes: Floats, weights: Floats) -> Floats:
    """Of the pinball loss of the quantiles, by the network's answers: medians, and logs of the two spreads."""
    probabilities, deviates = (np.float32(one)[TRAINED_QUANTILES, None, None] for one in (PROBABILITIES, DEVIATES))
    median, below, above = np.split(answers, 3, axis=1)
    below, above = np.minimum(deviates, 0) * np.exp(below), np.maximum(deviates, 0) * np.exp(above)
    slopes = ((changes < median + below + above) - probabilities) * weights / len(answers)
    return np.hstack([slopes.sum(axis=0), (slopes * below).sum(axis=0), (slopes * above).sum(axis=0)])


def fit(data: Examples, random: np.random.Generator) -> list[Floats]:
    """One network's weights and biases in turn, by AdamW."""
    features, changes, weights, usual = data
    weights = np.isfinite(changes) * (weights / weights.mean())[:, None] / np.sqrt(np.arange(1, STEPS + 1, dtype="f"))
    sizes, parts = [features.shape[1], *HIDDEN, 3 * STEPS], []
    for inputs, outputs in pairwise(sizes):
        parts += [np.float32(random.normal(size=(inputs, outputs)) / np.sqrt(inputs)), np.zeros(outputs, "f")]
    parts[-2] *= 0.1
    parts[-1][STEPS:] = -1.5
    means, squares = [0 * part for part in parts], [0 * part for part in parts]
    batches = EPOCHS * len(features) // BATCH
    for number in range(1, batches + 1):
        rows, view = random.integers(len(features), size=BATCH), random.random(BATCH)
        layers = [features[rows]]
        layers[0][(view < 0.5) | (usual[rows] == 0), -CALENDAR_FEATURES:] = 0
        layers[0][view < 0.2, -CALENDAR_FEATURES - YEAR_FEATURES :] = 0
        for at in range(0, len(parts) - 2, 2):
            layers.append(np.maximum(layers[-1] @ parts[at] + parts[at + 1], 0))
        back = loss_gradient(layers[-1] @ parts[-2] + parts[-1], changes[rows], weights[rows])
        rate = LEARNING_RATE * min(number / 100, 1) * (1 - number / batches)
        for at in range(len(parts) - 2, -1, -2):
            gradients = layers[at // 2].T @ back, back.sum(axis=0)
            back = (back @ parts[at].T) * (layers[at // 2] > 0) if at else back
            for place, gradient, decay in zip((at, at + 1), gradients, (WEIGHT_DECAY, 0), strict=True):
                means[place] += 0.1 * (gradient - means[place])
                squares[place] += 0.01 * (gradient**2 - squares[place] + 1e-16)
                parts[place] -= rate * (means[place] / (np.sqrt(squares[place]) + 1e-6) + decay * parts[place])
    return parts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    random = np.random.default_rng(0)
    data = examples(list(public_sources(parser.parse_args().data)), random)
    networks = [fit(data, random) for _ in range(NETWORKS)]
    stacked = enumerate(np.float16(parts) for parts in zip(*networks, strict=True))
    np.savez_compressed(str(WEIGHTS), **{f"{('weights', 'biases')[at % 2]}{at // 2}": part for at, part in stacked})


if __name__ == "__main__":
    main()
