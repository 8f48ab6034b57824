"""How fast each series is growing, and the reproduction number that follows from that."""

from collections.abc import Sequence

import numpy as np

from weekcast.models import tuning
from weekcast.models.contract import Floats
from weekcast.models.maths.quantiles import DEVIATES
from weekcast.models.replay.paths import NOW, Paths
from weekcast.schemas.outputs import PROBABILITIES, Growth

_DRAWS = 200
_SHARES = (np.arange(_DRAWS) + 0.5) / _DRAWS
_FIRST = np.interp(_SHARES, PROBABILITIES, DEVIATES)
_SECOND = _FIRST[np.arange(_DRAWS) * 123 % _DRAWS]
"""Pairs of independent errors, evenly spread on a lattice, so that no result depends on chance."""
_RANKS = [_DRAWS // 20, _DRAWS // 2, _DRAWS - 1 - _DRAWS // 20]
_GENERATION_SHAPE = 4
"""Generation times are taken to follow a gamma distribution whose standard deviation is half its mean."""


def growths(paths: Paths, roughness: Floats, generation_days: Sequence[float | None]) -> list[Growth]:
    """From the week before the newest closed one to the week after it, for each series."""
    before, after = (paths.spreads[:, :, NOW + offset].mean(axis=0) for offset in (-1, 1))
    # An error in the wave's course carries on to the later week, and a week's own noise does not.
    carried = np.maximum(before**2 - (tuning.GROWTH_NOISE * roughness) ** 2, before**2 / 5)
    shared = np.minimum(tuning.GROWTH_CARRY * carried / (before * after + 1e-30), 0.9)[:, None]
    first, second = (
        paths.drawn(NOW - 1, _FIRST),
        paths.drawn(NOW + 1, shared * _FIRST + np.sqrt(1 - shared**2) * _SECOND),
    )
    least = np.maximum(paths.grain / 2, paths.shift / 100)  # A rise from zero needs a finite rate.
    rates = np.sort(np.sqrt((second + least) / (first + least)) - 1, axis=1)[:, _RANKS]
    rising = np.clip((second > first).mean(axis=1), 0.01, 0.99)
    days = np.array([days or np.nan for days in generation_days])[:, None]
    numbers = np.maximum(1 + np.log1p(np.maximum(rates, -0.999)) * days / 7 / _GENERATION_SHAPE, 0) ** _GENERATION_SHAPE
    rows = (np.c_[rates[:, [1, 0, 2]], rising, numbers[:, [1, 0, 2]]].round(3) + 0.0).tolist()
    return [Growth(*(row if days else row[:4])) for row, days in zip(rows, generation_days, strict=True)]
