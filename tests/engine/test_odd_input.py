"""Legal input that must not stop, stall or silence the board."""

import pytest

from tests.events import official, signal, tick, view
from tests.pipeline import Pipeline
from weekcast.engine.board import family_models
from weekcast.engine.queries.checkup import history_findings
from weekcast.schemas import limits
from weekcast.schemas.codec import encode
from weekcast.schemas.series import Series
from weekcast.schemas.settings import Settings, Target
from weekcast.schemas.weeks import Calendar

ISO = Calendar.ISO
WEEKS = [f"2024-W{number:02}" for number in range(1, 21)]
FIGURES = [official(week, 10 + i, region=region) for i, week in enumerate(WEEKS) for region in ("IT", "FR")]
VIEWS = [view(ISO.start(ISO.parse(week)), 500 + i, "week", page) for i, week in enumerate(WEEKS) for page in "abc"]


def sent(events, settings=None):
    pipeline = Pipeline(settings)
    pipeline.send(events)
    return pipeline


def test_a_signal_of_a_mistyped_year_changes_nothing(monkeypatch):
    monkeypatch.setattr(limits, "CELLS", 100)
    assert sent([*FIGURES, *VIEWS, view("1900-01-10", 900, "week", "a")]).outputs == sent(FIGURES + VIEWS).outputs


def test_a_figure_of_the_earliest_year_gets_nowcasts():
    pipeline = sent([official("1900-W02", 3), tick("1900-02-20")])
    assert {nowcast.estimate for nowcast in pipeline.nowcasts if nowcast.horizon == 0} == {3}


def test_too_many_values_stop_only_their_model_until_fewer_are_chosen(monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "CELLS", 50)
    pipeline = sent(FIGURES + VIEWS)
    assert {nowcast.region for nowcast in pipeline.nowcasts} == {"FR"}
    assert (
        "3 signals in each week since 2024-W01 is over the limit"
        in pipeline.board.nowcasts.problems()[Series("ili", "IT")]
    )
    (tmp_path / "pages.txt").write_text("b")
    pipeline.settings = Settings(targets=(Target("ili", only=tmp_path / "pages.txt"),))
    pipeline.restart()
    assert {nowcast.region for nowcast in pipeline.send([])} >= {"IT"}
    assert pipeline.board.nowcasts.problems() == {}


def test_a_model_that_fails_stops_no_other_and_catches_up_once_mended(monkeypatch, caplog):
    make, apart = family_models.make_forecaster, Settings(targets=(Target("ili", "FR", parameters={"penalty": 1}),))
    monkeypatch.setattr(family_models, "make_forecaster", lambda one: make(one) if one.region == "IT" else 1 / 0)
    pipeline = sent(FIGURES, apart)
    pipeline.send([])
    assert pipeline.board.nowcasts.problems() == {
        Series("ili", "FR"): "the model failed: ZeroDivisionError: division by zero"
    }
    assert len(caplog.records) == 1
    monkeypatch.undo()
    pipeline.restart()
    pipeline.send([])
    assert {one.id: one for one in pipeline.nowcasts} == {one.id: one for one in sent(FIGURES, apart).nowcasts}


def test_run_and_doctor_say_which_series_has_no_estimate(weekcast, monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "CELLS", 50)
    lines = b"\n".join(map(encode, FIGURES + VIEWS))
    assert "No estimate of ili in IT: 3 signals" in weekcast("run", "-", "--out", tmp_path, input=lines).stderr
    assert "no estimate: 3 signals" in weekcast("doctor", "--state", tmp_path, exit_code=1).stdout


def test_two_letters_that_are_no_country_are_fed_like_any_other_name():
    pipeline = sent(VIEWS)
    assert len(pipeline.board.inputs.history(Target("ili", "NY"), ISO.parse(WEEKS[-1])).columns) == 3


def test_a_rise_in_two_thousand_counties_gives_each_its_alert():
    values = {week: 900 if week == WEEKS[9] else 50 for week in WEEKS[:11]}
    pipeline = sent([signal(week, value, region=f"c{i}") for week, value in values.items() for i in range(2000)])
    assert len({alert.region for alert in pipeline.alerts}) == len(pipeline.alerts) == 2000


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scale", [0, 1e-300, 1e15 / 4])
def test_extreme_figures_give_ordered_quantiles(scale):
    pipeline = sent([official(week, scale * (i % 5)) for i, week in enumerate(WEEKS)])
    assert pipeline.board.nowcasts.problems() == {}
    assert all(0 <= n.quantiles["0.01"] <= n.estimate <= n.quantiles["0.99"] < 1e300 for n in pipeline.nowcasts)


def test_what_format_1_stored_under_uk_goes_on_under_gb():
    pipeline = Pipeline()
    figures = [official(f"2024-W{number:02}", 5, region="ZQ") for number in range(1, 9)]
    pipeline.send([*figures, signal("2024-W01", 3, region="ZQ")])
    for name, store in pipeline.stores.items():
        pipeline.stores[name] = {
            key.replace("ZQ", "UK"): chunk.replace(b"\xa2ZQ", b"\xa2UK") for key, chunk in store.items()
        }
    pipeline.restart()
    pipeline.send([official("2024-W08", None, region="UK"), signal("2024-W01", 4, region="UK")])

    assert pipeline.board.figures.series() == [Series("ili", "GB")]
    assert len(pipeline.board.figures.as_issued(Series("ili", "GB")).known()) == 7
    assert {one.region for one in pipeline.board.nowcasts.current()} == {"GB"}
    assert pipeline.counts()["2024-W01", "GB", "trends", "flu"] == 4


def test_a_figure_a_century_before_the_rest_is_set_aside():
    figures = [official(f"2022-W{number:02}", 5 + number) for number in range(1, 9)]
    clean, mistyped = sent(figures), sent([*figures, official("1922-W09", 14)])
    assert mistyped.outputs == clean.outputs
    assert len(mistyped.board.figures.issues(Series("ili", "IT"))) == 9
    assert any("1922-W09" in check.message for check in history_findings(mistyped.board, mistyped.now))
