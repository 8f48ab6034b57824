"""Weekly series as read from tables."""

import logging
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from weekcast.connectors.tables.plan import TablePlan

_log = logging.getLogger(__name__)


class Figure(NamedTuple):
    week: int
    issued: float | None
    value: float


@dataclass(frozen=True)
class OfficialSeries:
    """One target in one region and stratum. The target or the region is None if nothing says it."""

    target: str | None
    region: str | None
    figures: list[Figure]
    """By week, then by issue. Missing values are left out, and so is what is `withdrawn` or `unfinished`."""
    tied: bool = False
    """Whether the file says which days its weeks hold."""
    stratum: str | None = None
    """None for the whole population."""
    withdrawn: list[Figure] = field(default_factory=list)
    """The issues that say that a week has no figure, whose value is NaN, and that week's issues before them."""
    unfinished: list[Figure] = field(default_factory=list)
    """Counts as they stood part-way through the last week of a line list or a daily triangle."""

    @property
    def issues(self) -> list[Figure]:
        """What a model's history is made from."""
        return self.withdrawn + self.figures


@dataclass(frozen=True)
class SignalTable:
    first_week: int
    names: list[str]
    values: NDArray[np.float64]
    """A row for every week from `first_week` on, a column for each name, and NaN where nothing is known."""
    source: str | None = None
    region: str | None = None
    tied: bool = False
    """Whether the file says which days its weeks hold."""
    stratum: str | None = None


Part = TypeVar("Part", OfficialSeries, SignalTable)


@dataclass(frozen=True)
class TableReading(Generic[Part]):
    """What a table holds, and how it was read."""

    series: list[Part]
    plan: TablePlan

    def logged(self) -> list[Part]:
        """The series, for a caller that shows no plan. The plan's notes go to the log."""
        for note in self.plan.notes:
            _log.warning("%s: %s", self.plan.source, note)
        return self.series
