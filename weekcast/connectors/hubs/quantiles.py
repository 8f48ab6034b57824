"""An estimate's quantiles as a hub takes them."""

from collections.abc import Sequence

import numpy as np

from weekcast.connectors.hubs import flusight
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.outputs import PROBABILITIES

LEVELS = tuple(map(str, PROBABILITIES))
_MEDIAN = PROBABILITIES.index(0.5)


def hub_quantiles(
    target: str, quantiles: Sequence[float], levels: Sequence[str] = LEVELS, *, is_share: bool, is_whole: bool = False
) -> dict[str, float]:
    """By level. One between weekcast's own is interpolated, and one beyond them is refused.

    >>> hub_quantiles("ILI incidence", [100 * p for p in PROBABILITIES], ["0.125", "0.5"], is_share=False)
    {'0.125': 12.5, '0.5': 50.0}
    """
    if is_share and quantiles[_MEDIAN] > 1:
        raise WeekcastError(f"{target!r} is a share from 0 to 1, and the estimate is {quantiles[_MEDIAN]:g}")
    if tuple(levels) != LEVELS:
        wanted = list(map(float, levels))
        if not PROBABILITIES[0] <= min(wanted) <= max(wanted) <= PROBABILITIES[-1]:
            raise WeekcastError(f"{target!r} needs quantiles beyond weekcast's, which run from 0.01 to 0.99")
        quantiles = np.interp(wanted, PROBABILITIES, quantiles).tolist()
    if is_whole or target in flusight.WHOLE_NUMBERS:
        quantiles = list(map(round, quantiles))
    return dict(zip(levels, [min(value, 1.0) for value in quantiles] if is_share else quantiles, strict=True))
