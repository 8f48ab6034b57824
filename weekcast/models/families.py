"""Which series are modelled together, and which other targets feed them. The stream and the backtest both ask here."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from weekcast.models.contract import Estimate, Figures, Forecaster, History, JointForecaster, Running
from weekcast.schemas.settings import Target
from weekcast.schemas.settings.digest import settings_digest

MOST_RELATED = 8
"""With more other targets than this, none feeds a series unless its settings name it. Each one costs time."""

FamilyKey = tuple[str, int]
"""A target's name, and a digest of what else its members share."""


def family_of(target: Target, alone: bool = False) -> FamilyKey:
    """The series of a target that have the default model and the same parameters are a family. Any other is alone."""
    together = target.model.lower() == "default" and not alone
    return target.name, settings_digest(target.parameters, None if together else (target.model, target.series))


def related_targets(target: Target, names: Collection[str]) -> list[str]:
    """Those that feed the target, of all the targets that have figures."""
    others = sorted(set(names) - {target.name})
    if target.related is None:
        return others if len(others) <= MOST_RELATED else []
    return [name for name in others if name in target.related]


def jointly(forecaster: Forecaster) -> JointForecaster:
    return forecaster if isinstance(forecaster, JointForecaster) else _OneByOne(forecaster)


def as_known(history: History, moment: float, week: int) -> History:
    """With only the figures issued by `moment` for the weeks up to `week`, also of other targets."""
    return _changed(standing_at(history, moment), lambda one: one.only((one.issued <= moment) & (one.week <= week)))


def standing_at(history: History, moment: float) -> History:
    """With the figures that were withdrawn only after `moment`, also of other targets."""
    return _changed(history, lambda figures: figures.standing_at(moment))


def rounds_as_known(
    model: JointForecaster, histories: Sequence[History], weeks: Sequence[int], horizons: bool = False
) -> Iterator[list[list[Estimate]]]:
    """As `JointForecaster.rounds`. A withdrawn figure counts only in the rounds before its withdrawal."""
    every = (figures for history in histories for figures in (history.figures, *history.related.values()))
    withdrawals = sorted({time for one in every for time in one.withdrawn[:, 3].tolist()})
    end = histories[0].calendar.end
    for _, stretch in groupby(weeks, lambda week: bisect_right(withdrawals, end(week))):
        alike = list(stretch)
        yield from model.rounds([standing_at(history, end(alike[0])) for history in histories], alike, horizons)


def _changed(history: History, change: Callable[[Figures], Figures]) -> History:
    related = {name: change(figures) for name, figures in history.related.items()}
    return replace(history, figures=change(history.figures), related=related)


class _OneByOne:
    """A `Forecaster` that knows nothing of other series."""

    def __init__(self, forecaster: Forecaster) -> None:
        self._forecaster = forecaster

    def rounds(
        self, histories: Sequence[History], weeks: Sequence[int], horizons: bool = False
    ) -> Iterator[list[list[Estimate]]]:
        closings = [{one.week: one for one in self._forecaster.closing(history, weeks)} for history in histories]
        for week in weeks:
            yield [
                self._round(history, own[week], horizons) if week in own else []
                for history, own in zip(histories, closings, strict=True)
            ]

    def currents(
        self, histories: Sequence[History], week: int, running: Sequence[Running | None]
    ) -> list[list[Estimate]]:
        return [self._forecaster.current(history, week, own) for history, own in zip(histories, running, strict=True)]

    def _round(self, history: History, closing: Estimate, horizons: bool) -> list[Estimate]:
        if not horizons:
            return [closing]
        known = as_known(history, history.calendar.end(closing.week), closing.week)
        return self._forecaster.current(known, closing.week, None)
