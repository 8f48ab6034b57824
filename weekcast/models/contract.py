"""The contracts for adding a model. The stream and the backtest both go through them.

A model is a module with `forecaster(target)`, listed in `registry.py`. There are two ways to make its `Forecaster`:

- Write a `Learner`, which learns from figures and estimates one week, and return `Replay(YourLearner)`. The replay
  adds intervals, revisions and every horizon, and lets a backtest choose the weeks to train on.
- Implement `Forecaster` yourself. It streams and is backtested week by week, but its training cannot be chosen.

A `Replay` is also a `JointForecaster`, which is how the default model learns from all series of a target at once.
`read_parameters` validates the model's own settings.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, TypeVar, runtime_checkable

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

from weekcast.schemas.errors import WeekcastError, validation_problem
from weekcast.schemas.outputs import Driver, Growth, Peak
from weekcast.schemas.settings import Target
from weekcast.schemas.settings.base import Section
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
    withdrawn: Floats = field(default_factory=lambda: np.empty((0, 4)))
    """Issues that no longer stand: week, time of issue, value, and when a later issue said that there is no figure.
    Models do not read them, since `standing_at` puts them back for the rounds in which they were believed."""

    @classmethod
    def of(cls, rows: Sequence[tuple[int, float, float]]) -> "Figures":
        """From (week, issued, value) rows in any order. A value of NaN withdraws its week's earlier issues."""
        table = np.array(rows, dtype=np.float64).reshape(-1, 3)
        table = table[np.lexsort((table[:, 0], table[:, 1]))]
        is_missing, until = np.isnan(table[:, 2]), np.full(len(table), np.inf)
        for week, issued, _ in table[is_missing][::-1].tolist():
            until[(table[:, 0] == week) & (table[:, 1] <= issued)] = issued
        withdrawn, table = np.column_stack([table, until])[(until < np.inf) & ~is_missing], table[until == np.inf]
        return cls(table[:, 0].astype(np.int64), table[:, 1].copy(), table[:, 2].copy(), withdrawn)

    def rows(self) -> list[tuple[int, float, float]]:
        """What `of` makes these figures from, in order of issue."""
        table = np.vstack([self._table(self.withdrawn), self.withdrawn[:, [0, 3, 2]] * (1, 1, np.nan)])
        return [
            (int(week), issued, value) for week, issued, value in table[table[:, 1].argsort(kind="stable")].tolist()
        ]

    def only(self, kept: NDArray[np.bool_]) -> "Figures":
        """Some of the issues that stand."""
        return Figures(self.week[kept], self.issued[kept], self.value[kept])

    def standing_at(self, moment: float) -> "Figures":
        """With the issues that were withdrawn only after `moment`."""
        restored = self.withdrawn[self.withdrawn[:, 3] > moment]
        return Figures.of(self._table(restored).tolist()) if len(restored) else self

    def known(self, as_of: float = np.inf) -> dict[int, float]:
        """Each week's newest value among those issued by `as_of`, inclusive, and not withdrawn by then."""
        then = self.standing_at(as_of)
        count = int(np.searchsorted(then.issued, as_of, side="right"))
        return dict(zip(then.week[:count].tolist(), then.value[:count].tolist(), strict=True))

    def _table(self, restored: Floats) -> Floats:
        return np.vstack([restored[:, :3], np.column_stack([self.week, self.issued, self.value])])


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
    related: Mapping[str, Figures] = field(default_factory=dict)
    """The figures of other targets for the same region and stratum, by target."""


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
    earlier_years_only: bool = False
    growth: Growth | None = None
    peak: Peak | None = None


@runtime_checkable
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

        That is the weeks not yet published or still being revised (at most 12 back), `week`, the running week and
        three more. If no figure was issued after the end of `week`, horizon 0 equals what `closing` gives.
        """
        ...


@runtime_checkable
class JointForecaster(Protocol):
    """Estimates several series of one target together. Results are as pure as a `Forecaster`'s, and by series."""

    def rounds(
        self, histories: Sequence[History], weeks: Sequence[int], horizons: bool = False
    ) -> Iterator[list[list[Estimate]]]:
        """For each of the ascending `weeks`, the estimates as it closed: horizon 0, or with `horizons` all of them."""
        ...

    def currents(
        self, histories: Sequence[History], week: int, running: Sequence[Running | None]
    ) -> list[list[Estimate]]:
        """As `Forecaster.current`."""
        ...


@dataclass(frozen=True)
class Past:
    """What is known once `week` has closed. It is valid during one call: a learner copies what it wants to keep."""

    history: History
    week: int
    figures: Mapping[int, float]
    """Each week's figure, with the revisions that are still expected allowed for."""
    running: Floats | None = None
    """Stands in for the signals of `week`, when that week is still running."""
    expected: float | None = None
    """What the official figures alone say about `week`, when an estimate is asked for."""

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


Parameters = TypeVar("Parameters", bound=Section)


def read_parameters(target: Target, kind: type[Parameters]) -> Parameters:
    """Validate the target's parameters as a `kind`."""
    try:
        return msgspec.convert(target.parameters, kind)
    except msgspec.ValidationError as error:
        names = ", ".join(kind.__struct_fields__) or "no parameters"
        problem = validation_problem(error)
        raise WeekcastError(f"model {target.model!r} of {target.name!r}: {problem}; it takes {names}") from None
