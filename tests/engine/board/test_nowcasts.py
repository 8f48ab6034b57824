import random
from itertools import count

import numpy as np
import pytest
from msgspec import structs

from tests.events import official, post, signal, tick, view
from tests.pipeline import Pipeline
from weekcast.engine.board import family_models
from weekcast.schemas.events import Official, Pageview, Signal
from weekcast.schemas.series import Series
from weekcast.schemas.settings import Settings, Target
from weekcast.schemas.weeks import Calendar
from weekcast.studies.simulation import TARGET, simulate

ISO = Calendar.ISO
SERIES = Series(TARGET, "GB")
WEEKS = list(simulate(weeks=75, posts_per_week=30))
EVENTS = [event for week in WEEKS for event in week]


def content(nowcasts):
    return [structs.replace(nowcast, id="", revision=0) for nowcast in nowcasts]


def local_signal(week, region, value):
    return Signal(source="calls", name="cough", week=week, region=region, value=value)


def state(pipeline):
    nowcasts = pipeline.board.nowcasts
    return pipeline.counts(), content(nowcasts.current()), nowcasts.track(SERIES)


@pytest.fixture(scope="module")
def replayed():
    pipeline = Pipeline()
    pipeline.send(EVENTS)
    return pipeline


def test_every_closed_week_gets_a_nowcast_and_the_newest_has_all_horizons(replayed):
    first = [n for n in replayed.nowcasts if (n.horizon, n.revision) == (0, 0)]
    assert [ISO.parse(n.week) for n in first] == list(range(ISO.week(2021, 34), ISO.week(2021, 32) + 74))
    current = {n.horizon: n.complete for n in replayed.board.nowcasts.current()}
    assert current.items() >= {0: True, 1: False, 2: False, 3: False, 4: False}.items()


def test_history_replays_to_the_same_result_as_live_traffic(replayed):
    live = Pipeline()
    for number, week in enumerate(WEEKS):
        live.send(week, revise=number % 10 == 4)
        if number == 40:
            live.restart()
    assert state(live) == state(replayed)
    first = [[n for n in one.nowcasts if (n.horizon, n.revision) == (0, 0)] for one in (live, replayed)]
    assert first[0] == first[1]
    assert len({n.id for n in live.nowcasts}) == len(live.nowcasts)


def test_order_and_partitions_do_not_matter(replayed):
    shuffled, pipeline = random.Random(0).sample(EVENTS, len(EVENTS)), Pipeline(partitions=3)
    for part in (shuffled[:1000], shuffled[1000:]):
        pipeline.send(part, batch=300)
    assert state(pipeline) == state(replayed)


@pytest.mark.parametrize("first", [Official, Pageview])
def test_one_source_after_another_ends_in_the_same_state(replayed, first):
    pipeline = Pipeline()
    pipeline.send([event for event in EVENTS if isinstance(event, first)])
    pipeline.send([event for event in EVENTS if not isinstance(event, first)])
    assert state(pipeline) == state(replayed)


def test_the_same_events_again_add_nothing():
    pipeline = Pipeline()
    pipeline.send(EVENTS[:2000])
    pipeline.restart()
    assert pipeline.send(EVENTS[:2000]) == []


HISTORY = [*(official(f"2024-W{week:02}", 10 + week) for week in range(1, 31)), tick("2024-08-14")]


def test_a_corrected_undated_figure_revises_the_present_and_leaves_the_past():
    right, mended = Pipeline(), Pipeline()
    right.send(HISTORY)
    mended.send([*HISTORY[:27], official("2024-W28", 3800), *HISTORY[28:]])
    track = mended.board.nowcasts.track(Series("ili", "IT"))
    revised = mended.send([HISTORY[27]])
    assert content(mended.board.nowcasts.current()) == content(right.board.nowcasts.current())
    assert mended.board.nowcasts.track(Series("ili", "IT")) == track
    assert all(nowcast.revision > 0 for nowcast in revised if nowcast.id.startswith("ili/"))


def test_revisions_are_kept_and_corrections_replace():
    pipeline = Pipeline()
    issues = [(1, "2024-01-12"), (2, "2024-01-19"), (3, "2024-01-12"), (4, "2024-01-26"), (None, "2024-01-26")]
    pipeline.send([official("2024-W01", value, issued) for value, issued in issues])
    assert pipeline.board.figures.as_issued(Series("ili", "IT")).value.tolist() == [3, 2]


def test_an_undated_figure_is_published_after_the_delay_or_on_arrival():
    pipeline = Pipeline(Settings(targets=(Target("ili", delay=3),)))
    arrival = pipeline.now
    pipeline.send([official("2026-W21", 1), official("2024-W01", 1)])
    assert pipeline.board.figures.as_issued(Series("ili", "IT")).issued.tolist() == [
        ISO.end(ISO.parse("2024-W04")),
        arrival,
    ]


def test_withdrawing_every_figure_withdraws_the_nowcasts():
    pipeline = Pipeline()
    pipeline.send(HISTORY)
    pipeline.send([event | {"value": None} for event in HISTORY[:-1]])
    assert all({(n.week, n.horizon): n.withdrawn for n in pipeline.nowcasts}.values())
    assert pipeline.board.nowcasts.current() == pipeline.board.nowcasts.track(Series("ili", "IT")) == []


def history(events, region="IT", settings=None):
    pipeline = Pipeline(settings)
    pipeline.send(events)
    return pipeline.board.inputs.history(pipeline.settings.target("ili", region), ISO.parse("2024-W03"))


def test_a_region_is_fed_by_itself_its_country_its_languages_and_what_has_no_region():
    events = [signal("2024-W01", 1, region=region) for region in ("BE-VLG", "BE-WAL", "FR", None)]
    events += [view("2024-01-01", 1, "week", project=f"{language}.wikipedia") for language in ("nl", "fr", "it")]
    assert [column[:2] for column in history(events, "BE-VLG").columns] == [
        ("pageview/fr.wikipedia", "all"),
        ("pageview/nl.wikipedia", "all"),
        ("signal/trends", "BE"),
        ("signal/trends", "BE-VLG"),
        ("signal/trends", "all"),
    ]
    chosen = Settings(targets=(Target("ili", sources=("it.*", "trends"), signal_regions=("fr",)),))
    assert [column[:2] for column in history(events, "BE", chosen).columns] == [
        ("pageview/it.wikipedia", "all"),
        ("signal/trends", "FR"),
    ]


def test_missing_is_never_zero():
    days = [view(f"2024-01-{day:02}", 10, "day") for day in (*range(1, 8), *range(8, 13), 15)]
    np.testing.assert_allclose(history(days).values[:, 0], [70, 70, np.nan])
    posts = [post(1, "I have a fever", "2024-01-03", region="IT"), post(2, time="2024-01-17", region="IT")]
    found = history(posts)
    fever = [column.name for column in found.columns].index("fever")
    np.testing.assert_array_equal(found.values[:, fever], [1, np.nan, 0])


def test_only_models_whose_inputs_changed_run_again_after_a_restart(monkeypatch):
    pipeline, weeks = Pipeline(), [f"2024-W{number:02}" for number in range(1, 30)]
    pipeline.send(
        event
        for number, week in enumerate(weeks)
        for region in ("FR", "IT")
        for event in (
            Official(target=f"ili-{region}", region=region, week=week, value=5.0 + number),
            local_signal(week, region, 1.0 + number),
        )
    )
    made, make = [], family_models.make_forecaster
    monkeypatch.setattr(family_models, "make_forecaster", lambda target: made.append(target.region) or make(target))
    pipeline.restart()
    assert (pipeline.send([]), made) == ([], [])
    revised = pipeline.send([local_signal(weeks[20], "IT", 99.0)])
    assert made == ["IT"] and {output.region for output in revised} == {"IT"}


def test_an_update_that_was_stopped_is_completed_by_the_next():
    weeks = [(f"2024-W{week:02}", week) for week in range(1, 30)]
    events = [official(*one, region=region) | {"target": region} for one in weeks for region in ("FR", "IT")]
    whole, stopped, asked = Pipeline(), Pipeline(), count()
    whole.send(events)
    stopped.append(events)
    stopped.read(0, len(events))
    stopped.send_partial(0, stopped.now + 60)
    first = stopped.board.update(must_stop=lambda: next(asked) > 0)
    assert {output.region for output in first} == {"FR"} and not stopped.board.nowcasts.are_current
    stopped.store("board", stopped.board.changes())
    stopped.restart()
    assert [*first, *stopped.board.update()] == whole.outputs
