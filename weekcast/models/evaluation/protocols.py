"""The other ways in which papers train a model: once on fixed weeks, or on every other season."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

from weekcast.models.contract import Learner, Past, Point


class FixedTraining:
    """Learns only the figures of the weeks `first` to `last`, as known when the last is due, and estimates the rest."""

    def __init__(self, learner: Learner, first: float, last: float) -> None:
        self._learner, self._first, self._last = learner, first, last

    def learn(self, past: Past, weeks: Sequence[int]) -> None:
        if past.week <= self._due(past):
            self._learner.learn(past, [week for week in weeks if self._first <= week <= self._last])

    def estimate(self, past: Past) -> Point | None:
        waiting = past.week < self._due(past) < float("inf")
        return None if waiting or past.week < self._first else self._learner.estimate(past)

    def details(self) -> str:
        return self._learner.details()

    def _due(self, past: Past) -> float:
        return self._last + max(past.target.delay or 0, 1)


class LeaveSeasonOut:
    """Estimates each season with a model trained on all others, later ones included. That is no real nowcast."""

    def __init__(
        self,
        new_learner: Callable[[], Learner],
        figures: Mapping[int, float],
        seasons: Mapping[int, str],
        wanted: range,
    ) -> None:
        """`figures` are those to train on, `seasons` names each week's season, and `wanted` are weeks to estimate."""
        self._new_learner, self._figures, self._seasons, self._wanted = new_learner, figures, seasons, wanted
        self._learners: dict[str, Learner] = {}

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self  # What it holds does not depend on the week.

    def learn(self, past: Past, weeks: Sequence[int]) -> None:
        """It has every figure from the start."""

    def estimate(self, past: Past) -> Point | None:
        if past.week not in self._wanted or past.week not in self._seasons:
            return None
        season = self._seasons[past.week]
        if season not in self._learners:
            others = {week: figure for week, figure in self._figures.items() if self._seasons[week] != season}
            self._learners[season] = self._new_learner()
            everything = replace(past, week=max(others, default=past.week) + 1, figures=others, running=None)
            self._learners[season].learn(everything, sorted(others))
        return self._learners[season].estimate(past)

    def details(self) -> str:
        found = ((season, learner.details()) for season, learner in self._learners.items())
        return "\n\n".join(f"Without {season}:\n{details}" for season, details in found if details)
