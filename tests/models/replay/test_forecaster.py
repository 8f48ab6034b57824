"""The `Forecaster` contract: results are a pure function of what was known."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.histories import FIRST, ISO, epidemics, filling_up, history_of, simulated, until, views
from weekcast.models.contract import Column, Figures, Point, Running
from weekcast.models.evaluation.baselines import persistence
from weekcast.models.registry import check_model, make_forecaster
from weekcast.models.replay.batch import Refitted
from weekcast.models.replay.forecaster import Replay
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings import Target


def closings(history, last, forecaster=None):
    return (forecaster or make_forecaster(history.target)).closing(history, range(FIRST, last + 1))


def current(history, week, running=None):
    return make_forecaster(history.target).current(history, week, running)


class Counting:
    """Counts the weeks that any copy of it goes through."""

    steps = 0

    def learn(self, past, weeks):
        Counting.steps += 1

    def estimate(self, past):
        return Point(1.0)


@pytest.mark.parametrize("revised", [False, True])
def test_week_by_week_equals_one_replay(revised):
    history = simulated(70)
    history = replace(history, figures=filling_up(epidemics(70)).figures) if revised else history
    forecaster, found = make_forecaster(history.target), []
    for week in range(FIRST, FIRST + 70):
        found += forecaster.closing(until(history, week), [week])
        midweek = until(history, week, issued_by=week + 1)
        ahead = forecaster.current(midweek, week, Running(history.values[0], np.full(12, 0.5)))
    assert found == closings(history, FIRST + 69)
    assert ahead == current(midweek, week, Running(history.values[0], np.full(12, 0.5)))


@pytest.mark.parametrize("back", [0, 3, 30])
@pytest.mark.parametrize("what", ["signal", "figure"])
def test_a_changed_past_is_noticed(back, what):
    history, last = simulated(70), FIRST + 69
    forecaster = make_forecaster(history.target)
    before = closings(history, last, forecaster)
    if what == "signal":
        history.values[69 - back, :3] *= 2
    else:
        history.figures.value[67 - back] *= 2
    assert before != closings(history, last, forecaster) == closings(history, last)


def test_new_weeks_late_events_and_new_columns_do_not_start_it_again():
    history, forecaster = simulated(101), Replay(Counting)
    forecaster.closing(until(history, FIRST + 99), [FIRST + 99])
    Counting.steps = 0
    wider = replace(history, columns=(*history.columns, Column("post", "IT", "fever")))
    wider = replace(wider, values=np.c_[history.values, np.arange(101) // 100])
    forecaster.closing(wider, [FIRST + 100])
    assert Counting.steps == 1
    wider.values[99, 0] += 1
    forecaster.closing(wider, [FIRST + 100])
    assert Counting.steps <= 9


def test_later_data_changes_nothing():
    history = replace(simulated(90), figures=filling_up(epidemics(90), delay=0).figures)
    honest = closings(history, FIRST + 60)
    history.values[61:] *= 3
    history.figures.value[history.figures.issued > ISO.end(FIRST + 60)] *= 3
    assert closings(history, FIRST + 89)[: len(honest)] == honest


def test_empty_rows_and_columns_change_nothing():
    history = simulated(60)
    values = np.c_[np.zeros(60), history.values, np.full(60, np.nan)]
    source = history.columns[0].source
    padded = replace(
        history,
        columns=(Column(source, "all", "a"), *history.columns, Column("post", "IT", "all")),
        first_week=FIRST - 5,
        values=np.r_[np.full((5, 14), np.nan), values],
    )
    assert closings(padded, FIRST + 59) == closings(history, FIRST + 59)


def test_current_has_every_horizon_and_agrees_with_closing():
    history = until(simulated(80, delay=3), FIRST + 79)
    estimates = current(history, FIRST + 79)
    assert [(e.week - FIRST, e.horizon) for e in estimates] == [(79 + h, h) for h in range(-2, 5)]
    assert estimates[2] == closings(history, FIRST + 79)[-1]


def test_a_week_that_has_its_figure_gets_that_figure():
    (*_, last) = closings(history_of([5.0, 0.0, 7.5], delay=0), FIRST + 2)
    assert set(last.quantiles) == {7.5}


def test_a_history_published_all_at_once_trains_the_model_but_gets_no_hindsight():
    history, week = until(simulated(80), FIRST + 79), FIRST + 79
    at_once = replace(history, figures=replace(history.figures, issued=np.full(78, ISO.end(week) - 5)))
    assert closings(at_once, week) == closings(history, week)[-1:]


def test_without_figures_there_is_no_estimate():
    history = history_of([])
    assert closings(history, FIRST + 5) == current(history, FIRST + 5) == persistence(history, FIRST + 5) == []


def test_a_first_figure_that_comes_after_the_week_has_closed_gives_estimates():
    history = history_of([4.0], delay=2)
    assert closings(history, FIRST + 1) == []
    assert [(estimate.horizon, estimate.estimate) for estimate in current(history, FIRST + 1)] == [
        (h, 4) for h in range(5)
    ]


AMOUNTS = st.one_of(st.sampled_from([0.0, 1.0, np.nan, 1e15, 1e-300]), st.floats(0, 100))


@settings(max_examples=25)
@given(st.lists(st.tuples(AMOUNTS, AMOUNTS, AMOUNTS), min_size=30, max_size=45), st.integers(0, 3), st.booleans())
@pytest.mark.filterwarnings("error")
def test_any_input_gives_finite_ordered_estimates(rows, delay, revised):
    table, week = np.array(rows), FIRST + len(rows) - 1
    history = history_of(table[:, 0], table[:, 1:], delay)
    if revised:
        again = [(FIRST + at, ISO.end(FIRST + at + delay + 1), v) for at, v in enumerate(table[:, 1]) if v >= 0]
        history = replace(history, figures=Figures.of([*history.figures.rows(), *again]))
    for estimate in closings(history, week) + current(history, week, Running(table[0, 1:], np.full(2, 0.3))):
        assert all(0 <= low <= high < np.inf for low, high in pairwise(estimate.quantiles))
        assert estimate.estimate == estimate.quantiles[11]
        assert all(np.isfinite(driver.effect) for driver in estimate.drivers)


def test_a_batch_method_is_refitted_on_schedule_and_falls_back_with_its_reason():
    fits = []

    def fit(past, training):
        if len(training) < 5:
            raise WeekcastError("it needs 5 figures")
        fits.append(len(training))
        return Counting()

    found = closings(history_of(np.arange(30.0) + 10), FIRST + 29, Replay(lambda: Refitted(fit, every_weeks=10)))
    assert fits == [5, 15, 25]
    assert (found[1].estimate, found[1].notes[0]) == (
        11,
        "This repeats the newest official figure: it needs 5 figures.",
    )
    assert found[-1].estimate == 1


@pytest.mark.parametrize(
    ("model", "parameters", "problem"),
    [
        ("arima", {}, "choose from default"),
        ("default", {"penalty": -1}, "penalty"),
        ("default", {"speed": 1}, "it takes pools, penalty, half_life"),
        ("river.os.system", {}, "not one of River's regressors"),
        ("river.linear_model.LogisticRegression", {}, "not one of River's regressors"),
        ("river.linear_model.LinearRegression", {"speed": 1}, "speed"),
    ],
)
def test_a_wrong_model_is_refused(model, parameters, problem):
    with pytest.raises(WeekcastError, match=problem):
        check_model(Target("ili", model=model, parameters=parameters))


def test_a_random_river_regressor_repeats_itself():
    curve = epidemics(40)
    history = history_of(curve, views(curve), model="river.forest.ARFRegressor", parameters={"n_models": 2})
    assert closings(history, FIRST + 39) == closings(history, FIRST + 39)
