"""Run a batch method as a learner, refitting it as figures arrive."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, Self

from weekcast.models.contract import Past, Point
from weekcast.schemas.errors import WeekcastError


class Fitted(Protocol):
    """A fitted batch model. Nothing changes it afterwards."""

    def estimate(self, past: Past) -> Point | None: ...

    def details(self) -> str: ...


Fit = Callable[[Past, dict[int, float]], Fitted]
"""Fits a model to the given figures, by week, or raises `WeekcastError` with what it needs."""


@dataclass
class _Outcome:
    """One fit. Copies of a learner share it, so that it is computed once."""

    fitted: Fitted | None = None
    problem: str | None = None

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


class Refitted:
    """Fits when an estimate is asked for, if there are new figures and the last fit is `every_weeks` old."""

    def __init__(self, fit: Fit, every_weeks: int = 13) -> None:
        self._fit = fit
        self._every_weeks = every_weeks
        self._training: dict[int, float] = {}
        self._stale = False
        self._learned_week = 0
        self._fitted_week: int | None = None
        self._outcome = _Outcome()

    def learn(self, past: Past, weeks: Sequence[int]) -> None:
        self._training.update((week, past.figures[week]) for week in weeks)
        self._stale |= bool(weeks)
        self._learned_week = past.week

    def estimate(self, past: Past) -> Point | None:
        due = self._fitted_week is None or self._learned_week >= self._fitted_week + self._every_weeks
        if self._stale and (due or self._outcome.fitted is None):
            self._stale, self._fitted_week = False, self._learned_week
            known = replace(past, week=self._learned_week, running=None)
            try:
                self._outcome = _Outcome(self._fit(known, dict(sorted(self._training.items()))))
            except WeekcastError as error:
                self._outcome = _Outcome(problem=str(error))
        if self._outcome.problem:
            raise WeekcastError(self._outcome.problem)
        return self._outcome.fitted.estimate(past) if self._outcome.fitted else None

    def details(self) -> str:
        return self._outcome.fitted.details() if self._outcome.fitted else ""
