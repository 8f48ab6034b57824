"""What the three methods share: checking the training weeks, putting signals on one scale, and describing a fit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from weekcast.models.contract import Column, Floats, Past
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.outputs import Driver

MOST_DRIVERS = 5


@dataclass(frozen=True)
class Scale:
    """Each column's mean and standard deviation in the training weeks."""

    mean: Floats
    spread: Floats

    @classmethod
    def of(cls, rows: Floats) -> "Scale":
        spread = np.nanstd(rows, axis=0)
        return cls(np.nanmean(rows, axis=0), np.where(varying(rows), spread, np.inf))

    def __call__(self, rows: Floats) -> Floats:
        """Standard scores. A missing value counts as the mean, and so does any value of a constant column."""
        return np.nan_to_num((rows - self.mean) / self.spread)


def varying(rows: Floats) -> np.ndarray:
    """Which columns hold two different values.

    >>> varying(np.array([[1, 1, np.nan], [2, 1, np.nan]])).tolist()
    [True, False, False]
    """
    return np.fmax.reduce(rows, axis=0, initial=-np.inf) > np.fmin.reduce(rows, axis=0, initial=np.inf)


def usable(model: str, rows: Floats, target: Floats, least_weeks: int) -> tuple[np.ndarray, np.ndarray]:
    """Masks of the weeks and of the signals to train on, or `WeekcastError` with what the model needs."""
    signals = varying(rows)
    if len(rows) >= least_weeks and not signals.any():
        raise WeekcastError(f"{model} needs a signal that varies in the weeks that have an official figure")
    weeks = np.isfinite(rows[:, signals]).sum(axis=1) > 0
    if weeks.sum() < least_weeks:
        raise WeekcastError(
            f"{model} needs {least_weeks} weeks with both signals and an official figure, and has {weeks.sum()}"
        )
    if np.ptp(target[weeks]) == 0:
        raise WeekcastError(f"{model} needs official figures that vary, and all {weeks.sum()} are {target[weeks][0]:g}")
    return weeks, signals


def newest(training: dict[int, float], weeks: int) -> tuple[np.ndarray, Floats]:
    """The last `weeks` of the training weeks, and their figures."""
    kept = sorted(training)[-weeks:]
    return np.array(kept, dtype=np.int64), np.array([training[week] for week in kept])


def chosen(columns: Sequence[Column], which: np.ndarray) -> list[Column]:
    """The columns picked by a mask or by positions."""
    return [columns[position] for position in np.arange(len(columns))[which]]


def drivers(names: Sequence[str], effects: Floats) -> tuple[Driver, ...]:
    """The largest effects, up or down."""
    largest = np.argsort(-np.abs(effects), kind="stable")[:MOST_DRIVERS]
    return tuple(Driver(names[at], float(f"{effects[at]:.6g}")) for at in largest if effects[at])


def weight_lines(names: Sequence[str], weights: Floats) -> list[str]:
    """The names that have a weight, heaviest first."""
    order = np.argsort(-np.abs(weights), kind="stable")
    return [f"  {weights[at]:>+10.4g}  {names[at]}" for at in order if weights[at]]


def period(past: Past, weeks: np.ndarray) -> str:
    """Such as `104 weeks, 2012-W01 to 2013-W52`."""
    return f"{len(weeks)} weeks, {past.calendar.label(int(weeks[0]))} to {past.calendar.label(int(weeks[-1]))}"
