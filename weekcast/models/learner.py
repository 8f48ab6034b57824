"""What a model has to do: learn from figures as they arrive, and estimate the newest closed week."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from weekcast.models.contract import Column, Floats, History
from weekcast.schemas.outputs import Driver
from weekcast.schemas.settings import Target
from weekcast.schemas.weeks import Calendar


@dataclass(frozen=True)
class Past:
    """What is known once `week` has closed. It is valid during one call: a learner copies what it wants to keep."""

    history: History
    week: int
    figures: Mapping[int, float]
    """Each week's figure, with the revisions that are still expected allowed for."""
    running: Floats | None = None
    """Stands in for the signals of `week`, when that week is still running."""

    @property
    def calendar(self) -> Calendar:
        return self.history.calendar

    @property
    def target(self) -> Target:
        return self.history.target

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.history.columns

    def rows(self, weeks: ArrayLike, places: ArrayLike | None = None) -> Floats:
        """All signals or those at `places`, a row for each of `weeks`. Weeks not stored, or yet to come, are NaN."""
        values, wanted = self.history.values, np.asarray(weeks, dtype=np.int64)
        positions = wanted - self.history.first_week
        stored = (positions >= 0) & (positions < len(values)) & (wanted <= self.week)
        picked = np.arange(len(self.columns)) if places is None else np.asarray(places, dtype=np.intp)
        rows = np.full((len(wanted), len(picked)), np.nan)
        if stored.any():
            rows[stored] = values[positions[stored]] if places is None else values[positions[stored, None], picked]
        if self.running is not None:
            rows[wanted == self.week] = self.running[picked]
        return rows

    def select(self, columns: Sequence[Column], weeks: Sequence[int]) -> Floats:
        """As `rows`, for some of the columns."""
        position = {column: index for index, column in enumerate(self.columns)}
        return self.rows(weeks, [position[column] for column in columns])


@dataclass(frozen=True)
class Point:
    """A learner's estimate of one week."""

    value: float
    drivers: tuple[Driver, ...] = ()
    notes: tuple[str, ...] = ()
    next_week: float | None = None
    """Its own estimate of the week after, if it makes one."""


class Learner(Protocol):
    """A model of one series. It must survive `copy.deepcopy`, and be deterministic."""

    def learn(self, past: Past, weeks: Sequence[int]) -> None:
        """Learn from the figures of the ascending `weeks`, which are new or revised. Called once a week at least."""
        ...

    def estimate(self, past: Past) -> Point | None:
        """Estimate `past.week`. Give None, or raise `WeekcastError` with what is needed, if that cannot be done."""
        ...

    def details(self) -> str:
        """What it has learned, for a person to read."""
        ...


def newest_week(figures: Mapping[int, float], until: int) -> int | None:
    """The newest week that has a figure, up to and including `until`."""
    for week in range(until, until - 4, -1):
        if week in figures:
            return week
    return max((week for week in figures if week <= until), default=None)
