"""How the default model copes, on simulated series."""

from dataclasses import replace

import numpy as np
import pytest

from tests.histories import FIRST, ISO, epidemics, filling_up, history_of, until, views
from weekcast.engine.backtest import MODEL, PERSISTENCE, Plan, backtest
from weekcast.models.contract import Column, Figures, Running
from weekcast.models.nowcaster import Nowcaster
from weekcast.models.registry import make_forecaster
from weekcast.schemas.settings import Target

CURVE = epidemics(210)
SCORED = range(FIRST + 105, FIRST + 210)


def nowcasts(history, weeks=SCORED):
    return make_forecaster(history.target).closing(history, weeks)


def rmse(estimates, truth=CURVE):
    return np.sqrt(np.mean([(estimate.estimate - truth[estimate.week - FIRST]) ** 2 for estimate in estimates]))


@pytest.fixture(scope="module")
def undisturbed():
    return rmse(nowcasts(history_of(CURVE, views(CURVE))))


@pytest.mark.parametrize("peak_week", [30, 4], ids=["north", "south"])
def test_it_beats_both_baselines_with_honest_intervals(peak_week):
    curve = epidemics(260, peak_week=peak_week)
    result = backtest(history_of(curve, views(curve)), plan=Plan(score_from=FIRST + 60))
    assert result.scores[MODEL].rmse < 0.5 * result.scores[PERSISTENCE].rmse
    assert result.signal_gain > 0.2
    assert 0.4 < result.scores[MODEL].coverage_50 < 0.62
    assert 0.83 < result.scores[MODEL].coverage_90 < 0.97


def test_small_counts_full_of_zeros():
    curve = epidemics(260, peak=3)
    counts = np.random.default_rng(0).poisson(curve).astype(float)
    scores = backtest(history_of(counts, views(curve)), plan=Plan(score_from=FIRST + 60)).scores
    assert np.mean(counts == 0) > 0.5
    assert scores[MODEL].rmse < 0.9 * scores[PERSISTENCE].rmse
    assert scores[MODEL].coverage_90 > 0.83


def disturbed(how):
    values = views(CURVE)
    if how == "jump in level":
        values[115:] *= 6
    elif how == "growing platform":
        values *= np.exp(0.03 * np.arange(210))[:, None]
    elif how == "vanishing signal":
        values[110:, 0] = np.nan
    elif how == "outage as zeros":
        values[[112, 165]] = 0
    elif how == "media spike":
        values[[112, 165], :3] *= 30
    elif how == "shares":
        values /= 1e7
    elif how == "a crowd of noise":
        values = views(CURVE, signals=1000)
    return values


@pytest.mark.parametrize(
    "how",
    [
        "jump in level",
        "growing platform",
        "vanishing signal",
        "outage as zeros",
        "media spike",
        "shares",
        "a crowd of noise",
    ],
)
def test_disturbed_signals_cost_little(how, undisturbed):
    assert rmse(nowcasts(history_of(CURVE, disturbed(how)))) < 1.35 * undisturbed


def test_a_useless_signal_costs_under_two_percent():
    noise = np.random.default_rng(0).poisson(300 * np.random.default_rng(1).lognormal(0, 0.3, (210, 3))).astype(float)
    assert rmse(nowcasts(history_of(CURVE, noise))) < 1.02 * rmse(nowcasts(history_of(CURVE)))


def test_a_signal_that_stops_following_the_figures_loses_its_say():
    values = views(CURVE)
    values[60:] = views(epidemics(210, seed=5, peak_week=10))[60:]
    weeks = range(FIRST + 160, FIRST + 210)
    assert rmse(nowcasts(history_of(CURVE, values), weeks)) < 1.02 * rmse(nowcasts(history_of(CURVE), weeks))


def test_zeros_from_before_a_source_could_measure_teach_as_little_as_gaps(undisturbed):
    values = views(CURVE) / 300
    values[1:40] = 0
    assert rmse(nowcasts(history_of(CURVE, values))) < 1.2 * undisturbed


def test_a_news_story_in_a_quiet_week_is_not_taken_for_a_wave():
    values = views(CURVE)
    values[165, :3] *= 6
    during, _, after = nowcasts(history_of(CURVE, values), range(FIRST + 165, FIRST + 168))
    assert during.estimate < 1.4 * CURVE[165]
    assert after.estimate > 0.75 * CURVE[167]


def test_a_mistyped_figure_that_is_never_corrected_teaches_nothing(undisturbed):
    figures = np.where(np.arange(210) == 80, 10 * CURVE, CURVE)
    assert rmse(nowcasts(history_of(figures, views(CURVE)))) < 1.2 * undisturbed


def test_a_search_term_that_tracks_the_level_carries_a_wave_higher_than_any_before():
    curve = np.r_[CURVE[:160], CURVE[160:] ** 1.5 / 2]
    searches = (curve * np.random.default_rng(0).lognormal(0, 0.05, 210))[:, None]
    scores = backtest(history_of(curve, searches, delay=4), plan=Plan(score_from=FIRST + 165)).scores
    assert scores[MODEL].rmse < 0.3 * scores[PERSISTENCE].rmse


@pytest.mark.parametrize("figure", [0.0, 7.5])
def test_a_figure_that_never_changes_is_repeated(figure):
    estimates = nowcasts(history_of(np.full(60, figure), views(CURVE)), range(FIRST + 2, FIRST + 60))
    assert {estimate.estimate for estimate in estimates} == {figure}


def test_posts_are_read_against_their_denominator(undisturbed):
    traffic = np.random.default_rng(0).lognormal(0, 0.5, (210, 1))
    values = np.c_[np.full(210, 1e5), views(CURVE, 3)] * traffic
    columns = tuple(Column("post", "IT", name) for name in ("all", "cough", "fever", "flu"))
    assert rmse(nowcasts(replace(history_of(CURVE, values), columns=columns))) < 1.35 * undisturbed


def test_a_season_starts_from_earlier_years_after_a_summer_without_figures():
    figures = np.where((np.arange(210) + 14) % 52 < 26, np.nan, CURVE)
    figures[141] = 500.0
    (first,) = nowcasts(history_of(figures), [FIRST + 168])
    assert first.estimate == pytest.approx(CURVE[168], rel=0.3)
    assert "27 weeks old" in first.notes[0]


def test_it_learns_the_christmas_dip():
    numbers = np.array([ISO.year_and_number(FIRST + at)[1] for at in range(260)])
    figures = np.where(numbers == 52, 60, 100) * np.random.default_rng(0).lognormal(0, 0.03, 260)
    dip, _, after = nowcasts(history_of(figures), range(ISO.parse("2016-W52"), ISO.parse("2017-W03")))
    assert dip.estimate < 85
    assert after.estimate > 88  # Its newest figure is the dip's 60.


def test_an_outbreak_beyond_all_experience_is_not_talked_down():
    figures = np.r_[np.random.default_rng(0).poisson(2.0, 150), 6 * 1.8 ** np.arange(10)]
    for estimate in nowcasts(history_of(figures), range(FIRST + 155, FIRST + 160)):
        assert estimate.estimate > 0.8 * figures[estimate.week - FIRST - 2]


def test_a_batch_of_late_cases_in_the_first_months_does_not_run_away():
    figures = np.r_[np.random.default_rng(0).poisson(12.0, 16), 700, 705, 710, 15, 20, 30]
    estimates = nowcasts(history_of(figures), range(FIRST + 16, FIRST + 24))
    assert max(estimate.estimate for estimate in estimates) < 1.5 * 710


def test_the_first_cases_after_months_of_zeros_do_not_blow_up_the_outer_quantiles():
    figures = np.r_[np.zeros(22), 11, 0, 0, 3, 0, 2, 6, 0, 0, 2, 2, 1, 0, 1, 0, 0]
    history = history_of(figures)
    estimates = make_forecaster(history.target).current(history, FIRST + len(figures) + 1, None)
    assert estimates[1].quantiles[-1] < 50


def test_with_little_history_the_intervals_are_wide():
    (estimate,) = nowcasts(history_of([10.2, 10.1, 10.3]), [FIRST + 4])
    assert estimate.estimate == pytest.approx(10.3, rel=0.05)
    assert estimate.quantiles[2] < 8 < 13 < estimate.quantiles[20]
    assert any("little history" in note for note in estimate.notes)


def test_figures_that_fill_up_are_estimated_at_their_final_size():
    history = filling_up(5 * CURVE)
    result = backtest(history, plan=Plan(score_from=FIRST + 60, score_until=FIRST + 150, horizons=True))
    assert result.scores[MODEL].rmse < 0.4 * result.scores[PERSISTENCE].rmse
    assert min(result.horizons) == -7
    assert result.horizons[-4][MODEL].rmse < result.horizons[-1][MODEL].rmse < result.horizons[0][MODEL].rmse
    assert all(result.horizons[horizon][MODEL].coverage_90 > 0.8 for horizon in (-4, -2, -1, 0))


def test_one_corrected_mistake_is_not_taken_for_a_habit():
    history = history_of(CURVE)
    rows = [*history.figures.rows(), (FIRST + 100, ISO.end(FIRST + 103), CURVE[100])]
    rows[100] = (*rows[100][:2], CURVE[100] / 100)
    mistaken = until(replace(history, figures=Figures.of(rows)), FIRST + 110)
    estimates = make_forecaster(history.target).current(mistaken, FIRST + 110, None)
    assert estimates[0].horizon == -1
    assert estimates[1].estimate == pytest.approx(nowcasts(history, [FIRST + 110])[0].estimate, rel=0.15)


def test_a_newer_figure_and_the_running_week_improve_the_estimates():
    history = history_of(CURVE, views(CURVE))
    forecaster, plain, informed = make_forecaster(history.target), [], []
    for week in range(FIRST + 120, FIRST + 200):
        running = Running(history.values[week + 1 - FIRST], np.full(12, 0.8))
        plain += forecaster.current(until(history, week), week, None)
        informed += forecaster.current(until(history, week, issued_by=week + 1), week, running)
    for horizon in (0, 1):
        before, after = (rmse(e for e in found if e.horizon == horizon) for found in (plain, informed))
        assert after < before


def test_new_and_revised_figures_reach_the_regressor_through_learn_one(monkeypatch):
    taught, learn_one = [], Nowcaster.learn_one

    def spy(model, x, y):
        taught.append((x["day"] / 7 - FIRST, y))
        learn_one(model, x, y)

    monkeypatch.setattr(Nowcaster, "learn_one", spy)
    history = history_of(CURVE[:30], views(CURVE))
    revised = Figures.of([*history.figures.rows(), (FIRST + 25, ISO.end(FIRST + 31), 77.0)])
    nowcasts(replace(history, figures=revised), [FIRST + 31])
    assert taught[-3:] == [(28, CURVE[28]), (25, 77.0), (29, CURVE[29])]


def test_drivers_name_the_signals_behind_a_rise():
    rising = FIRST + 160 + int(np.argmax(CURVE[160:] - CURVE[158:-2]))
    (estimate,) = nowcasts(history_of(CURVE, views(CURVE)), [rising])
    assert estimate.drivers[0].signal in {f"pageview/it.wikipedia:page000{at}" for at in range(3)}
    assert estimate.drivers[0].effect > 0
    assert estimate.notes == ()


def test_notes_tell_of_a_new_source_and_of_no_local_signal():
    values = views(CURVE)
    values[:100] = np.nan
    history = history_of(CURVE, values)
    before, warming = nowcasts(history, [FIRST + 90, FIRST + 112])
    assert before.notes == ("No signal contributed: this rests on the official figures alone.",)
    assert warming.notes == ("pageview/it.wikipedia is warming up: 11 of 20 weeks beside an official figure.",)
    state = replace(history, target=Target("ili", "US-TX", delay=2))
    assert "No local signal" in nowcasts(state, [FIRST + 150])[0].notes[0]


def test_excluded_weeks_teach_nothing():
    exclude = ((ISO.label(FIRST + 40), ISO.label(FIRST + 60)),)
    wild = CURVE.copy()
    wild[42:50] *= 50
    usual, excluded = (nowcasts(history_of(figures, exclude=exclude), [FIRST + 185]) for figures in (CURVE, wild))
    assert excluded[0].estimate == pytest.approx(usual[0].estimate, rel=0.01)
    assert nowcasts(history_of(wild), [FIRST + 185])[0].estimate != pytest.approx(usual[0].estimate, rel=0.01)


def test_figures_under_an_old_case_definition_do_not_set_the_level(undisturbed):
    changes = (ISO.label(FIRST + 103),)
    found = []
    for factor in (1, 10):
        figures = np.r_[factor * CURVE[:103], CURVE[103:]]
        found.append(nowcasts(history_of(figures, views(CURVE), definition_changes=changes)))
    assert [e.estimate for e in found[1]] == pytest.approx([e.estimate for e in found[0]], rel=1e-4)
    assert rmse(found[1]) < 1.2 * undisturbed
