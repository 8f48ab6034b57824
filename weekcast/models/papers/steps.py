"""Kim and Ahn's weighting index: the mean weekly rise and fall at each band, which turns directions into rates."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from weekcast.models.contract import Floats

BANDS = 15


def changes(figures: Mapping[int, float]) -> dict[int, float]:
    """Each week's change from the week before, where both are known and they differ.

    >>> changes({1: 2.0, 2: 3.0, 3: 3.0, 5: 1.0})
    {2: 1.0}
    """
    return {week: value - figures[week - 1] for week, value in figures.items() if figures.get(week - 1, value) != value}


@dataclass(frozen=True)
class Steps:
    """Bands are equal shares of the highest training figure: about the paper's 0.5 points for US ILINet."""

    width: float
    rises: Floats
    falls: Floats

    @classmethod
    def of(cls, figures: Mapping[int, float]) -> "Steps":
        """From figures that both rise and fall. A band never seen takes the steps of its neighbours."""
        width, moved = max(figures.values()) / BANDS, changes(figures)
        steps = np.array(list(moved.values()))
        bands = np.array([_band(figures[week - 1], width) for week in moved])

        def means(which: np.ndarray) -> Floats:
            seen = np.unique(bands[which])
            return np.interp(np.arange(BANDS), seen, [steps[which & (bands == band)].mean() for band in seen])

        return cls(width, means(steps > 0), means(steps < 0))

    def walk(self, rate: float, rising: Iterable[bool]) -> list[float]:
        """The rate after each step.

        >>> Steps.of({1: 1.0, 2: 3.0, 3: 2.0}).walk(1.0, [True, False])
        [3.0, 2.0]
        """
        rates = []
        for rises in rising:
            rate = max(rate + float((self.rises if rises else self.falls)[_band(rate, self.width)]), 0.0)
            rates.append(rate)
        return rates

    def lines(self) -> list[str]:
        rows = (f"{at * self.width:>12.4g}{self.rises[at]:>+12.4g}{self.falls[at]:>+12.4g}" for at in range(BANDS))
        return [f"{'from level':>12}{'mean rise':>12}{'mean fall':>12}", *rows]


def _band(rate: float, width: float) -> int:
    return min(int(rate / width), BANDS - 1)
