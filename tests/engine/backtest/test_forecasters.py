"""A model that implements only `Forecaster` can be backtested."""

import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from msgspec import structs

from weekcast.engine.backtest import MODEL, PERSISTENCE, WITHOUT_SIGNALS, Plan, backtest
from weekcast.models.contract import Column, Estimate, Figures, History
from weekcast.models.registry import MODELS
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.outputs import PROBABILITIES
from weekcast.schemas.settings import Settings, Target

CALENDAR = Settings().calendar
WEEKS = range(2600, 2630)
HISTORY = History(
    CALENDAR,
    Target(name="ili", region="all", delay=2),
    Figures.of([(week, CALENDAR.end(week + 2), week - 2590.0) for week in WEEKS]),
    (Column("signal/search", "all", "flu"),),
    WEEKS[0],
    np.ones((len(WEEKS), 1)),
)


class OneTooHigh:
    def closing(self, history, weeks):
        return [self._estimate(week, 0) for week in weeks if history.figures.known(CALENDAR.end(week))]

    def current(self, history, week, running):
        return [self._estimate(week + horizon, horizon) for horizon in range(-1, 5)]

    def _estimate(self, week, horizon):
        return Estimate(week, horizon, week - 2589.0, (week - 2589.0,) * len(PROBABILITIES))


def test_it_is_scored_at_every_horizon_beside_the_baselines():
    result = backtest(HISTORY, OneTooHigh(), Plan(horizons=True))
    assert {name: one.mae for name, one in result.scores.items()} == {MODEL: 1, WITHOUT_SIGNALS: 1, PERSISTENCE: 2}
    assert [result.horizons[horizon][MODEL].mae for horizon in range(-1, 5)] == [1] * 6
    assert [result.horizons[horizon][PERSISTENCE].mae for horizon in range(5)] == [2, 3, 4, 5, 6]


def test_it_can_be_named_in_the_registry(monkeypatch):
    monkeypatch.setitem(sys.modules, "own_model", SimpleNamespace(forecaster=lambda target: OneTooHigh()))
    monkeypatch.setitem(MODELS, "own", "own_model")
    assert backtest(replace(HISTORY, target=structs.replace(HISTORY.target, model="own"))).scores[MODEL].mae == 1


@pytest.mark.parametrize("raises", [False, True])
def test_one_that_needs_signals_is_not_scored_without_them(raises):
    class Needy(OneTooHigh):
        def closing(self, history, weeks):
            if raises and not history.columns:
                raise WeekcastError("it needs a signal")
            return super().closing(history, weeks if history.columns else [])

    assert set(backtest(HISTORY, Needy()).scores) == {MODEL, PERSISTENCE}


@pytest.mark.parametrize("plan", [Plan(leave_season_out=True), Plan(train_from=2605), Plan(train_until=2615)])
def test_choosing_its_training_is_refused(plan):
    with pytest.raises(WeekcastError, match="OneTooHigh trains itself"):
        backtest(HISTORY, OneTooHigh(), plan)
