"""What epidemic curves usually do next, as learned from public series by training/outlook_prior.py.

The prior is the mean of a few small neural networks. From a series' features it gives, for each of the next `STEPS`
weeks, the median change in logs and the spread below and above it.
"""

from functools import cache
from importlib.resources import files

import numpy as np
from xxhash import xxh3_64_intdigest

from weekcast.models.contract import Floats
from weekcast.models.outlook.shapes import CALENDAR_FEATURES, YEAR_FEATURES

STEPS = 8
VIEWS = ("trend", "earlier years", "winter season")
"""The prior is asked three times: with the recent figures alone, with earlier years too, and with the calendar too.
The calendar tells it of respiratory disease in the northern winter, so that view has to earn its weight."""

WEIGHTS = files(__package__) / "prior.npz"


def ask_prior(features: Floats) -> tuple[Floats, Floats]:
    """The changes by view, series and step, and the logs of the spreads by view, series, side (below, above), step."""
    values = np.stack([features] * len(VIEWS))
    values[:2, :, -CALENDAR_FEATURES:] = 0
    values[0, :, -CALENDAR_FEATURES - YEAR_FEATURES :] = 0
    hidden = values.reshape(-1, features.shape[1])
    *inner, (weights, biases) = _layers()
    for inner_weights, inner_biases in inner:
        hidden = np.maximum(hidden @ inner_weights + inner_biases, 0)
    answers = (hidden @ weights + biases).mean(axis=0).reshape(len(VIEWS), len(features), 3, STEPS)
    return answers[:, :, 0], np.clip(answers[:, :, 1:], -7, 1)


@cache
def prior_digest() -> int:
    """Tells stored model state from that of another prior."""
    return xxh3_64_intdigest(WEIGHTS.read_bytes())


@cache
def _layers() -> list[tuple[Floats, Floats]]:
    with WEIGHTS.open("rb") as file, np.load(file, allow_pickle=False) as stored:
        names = range(len(stored.files) // 2)
        return [(stored[f"weights{at}"].astype(float), stored[f"biases{at}"].astype(float)[:, None]) for at in names]
