"""What the engine gives a model, and what it gets back. The stream and the backtest both go through this."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from weekcast.schemas.outputs import Driver
from weekcast.schemas.settings import Target
from weekcast.schemas.weeks import Calendar

Floats = NDArray[np.float64]


class Column(NamedTuple):
    """One weekly signal.

    `source` is `post`, `news`, `pageview/<project>` or `signal/<source>`. Posts and news are raw counts, and have a
    column named `all`, per region, that holds their denominator.
    """

    source: str
    region: str
    name: str


def plain_name(name: str) -> str:
    """A signal's name as a target's `only` list matches it: in any case, with spaces or underscores."""
    return name.replace("_", " ").casefold()


@dataclass(frozen=True)
class Figures:
    """Every issued value of one official series, ordered by `issued` (Unix seconds), then week."""

    week: NDArray[np.int64]
    issued: Floats
    value: Floats

    @classmethod
    def of(cls, rows: Sequence[tuple[int, float, float]]) -> "Figures":
        """From (week, issued, value) rows in any order."""
        table = np.array(rows, dtype=np.float64).reshape(-1, 3)
        table = table[np.lexsort((table[:, 0], table[:, 1]))]
        return cls(table[:, 0].astype(np.int64), table[:, 1].copy(), table[:, 2].copy())

    def only(self, kept: NDArray[np.bool_]) -> "Figures":
        return Figures(self.week[kept], self.issued[kept], self.value[kept])

    def known(self, as_of: float = np.inf) -> dict[int, float]:
        """Each week's newest value among those issued by `as_of`, inclusive."""
        count = int(np.searchsorted(self.issued, as_of, side="right"))
        return dict(zip(self.week[:count].tolist(), self.value[:count].tolist(), strict=True))


@dataclass(frozen=True)
class History:
    """All that is stored about one target in one region, whenever it became known."""

    calendar: Calendar
    target: Target
    """With `region` and `delay` filled in."""
    figures: Figures
    columns: tuple[Column, ...]
    """Sorted."""
    first_week: int
    values: Floats
    """A row for each week from `first_week` on, a column for each of `columns`. NaN is missing. It may be empty."""


@dataclass(frozen=True)
class Running:
    """The running week so far, with an entry for each of the history's columns."""

    values: Floats
    """Scaled up to a whole week. NaN is missing."""
    elapsed: Floats
    """The share of the week that each value rests on."""


@dataclass(frozen=True)
class Estimate:
    """One week's estimate. Numbers are finite, not negative, and rounded to six significant digits."""

    week: int
    horizon: int
    estimate: float
    quantiles: tuple[float, ...]
    """At `PROBABILITIES`, never crossing."""
    drivers: tuple[Driver, ...] = ()
    notes: tuple[str, ...] = ()


class Forecaster(Protocol):
    """Estimates one target in one region.

    Results are a pure function of the arguments: an instance may keep what it has learned to answer the next call
    quickly, but notices for itself when the past has changed. They do not depend on later weeks' rows, on leading
    empty rows, or on columns that have held only NaN or zero so far.
    """

    def closing(self, history: History, weeks: Sequence[int]) -> list[Estimate]:
        """Horizon 0 for each of the ascending `weeks`, from signals up to it and figures issued by its end.

        A week by whose end no figure had been issued gets no estimate.
        """
        ...

    def current(self, history: History, week: int, running: Running | None) -> list[Estimate]:
        """Every horizon, when `week` is the newest closed one, from signals up to it and all the history's figures.

        That is the weeks not yet reported or still being revised (at most 12 back), `week`, the running week and
        three more. If no figure was issued after the end of `week`, horizon 0 equals what `closing` gives.
        """
        ...
