import numpy as np
import pytest

from tests.events import signal, tick, view
from tests.pipeline import Pipeline
from tests.simulated_posts import FIRST_WEEK, World, label
from weekcast.schemas.events import Post
from weekcast.schemas.weeks import Calendar


def at(number, days=0.0):
    return Calendar.ISO.start(FIRST_WEEK + number) + days * 86_400


def summary(alerts):
    return [(alert.kind, alert.week, alert.signals) for alert in alerts]


def posts(world, weeks, until=float("inf")):
    return [event for event in world.weeks(weeks) if isinstance(event, Post) and event.time < until]


def test_ticks_alone_raise_one_outage_midweek_and_the_recovery_is_no_outbreak():
    world, live, replay = World(posts=1_000), Pipeline(), Pipeline()
    before, after = posts(world, range(7), at(6, 2)), world.weeks(range(10, 14))
    assert live.send([*before, tick(at(6, 2.3))]) == []
    assert summary(live.send([tick(at(6, 2.6))])) == [("feed_outage", label(6), ["post"])]
    for number in range(7, 11):
        live.send([tick(at(number))])
        live.restart()
    live.send(after)
    assert live.alerts == replay.send(before + after)
    assert len(live.alerts) == 1


def test_a_second_outage_gets_its_own_alert():
    alerts = Pipeline().send(World(posts=600).weeks([0, 1, 2, 3, 5, 6, 8]))
    assert [alert.week for alert in alerts] == [label(4), label(7)]


def test_a_new_live_feed_is_missed_in_its_first_week():
    pipeline = Pipeline()
    pipeline.now = at(0, 5)
    assert summary(pipeline.send([*posts(World(), [0], at(0, 3)), tick(at(0, 5))])) == [
        ("feed_outage", label(0), ["post"])
    ]


@pytest.mark.parametrize("weeks", [1, 10])
def test_a_collapse_is_one_outage_and_its_end_no_outbreak(weeks):
    factors = [1] * 8 + [0.05] * weeks + [1] * 6
    events = [view(at(n), 4_000 * factor, "week") for n, factor in enumerate(factors)]
    for n, factor in enumerate(factors):
        events += World(posts=round(1_500 * factor), seed=n).week(n)
    pipeline = Pipeline()
    assert summary(pipeline.send(events)) == [
        ("feed_outage", label(8), ["pageview/it.wikipedia"]),
        ("feed_outage", label(8), ["post"]),
    ]
    history = pipeline.board.inputs.history(pipeline.settings.target("ili", "all"), FIRST_WEEK + 8)
    assert np.isnan(history.values).all(axis=1).tolist() == [False] * 8 + [True]


def test_a_file_that_ends_midweek_is_no_outage_even_if_its_week_is_closed():
    events = [*posts(World(posts=600), range(6), at(5, 0.5)), tick(at(5), final=True)]
    assert Pipeline().send(events) == []


def test_daily_and_weekly_sources_may_lag_but_not_stop():
    pipeline = Pipeline()
    for day in range(60):
        events = [view(at(0, day - 2), 500, "day"), tick(at(0, day + 0.9))]
        assert pipeline.send(events + [signal(label(day // 7 - 1), 50)] * (day % 7 == 4)) == []
    assert [alert.signals for alert in pipeline.send([tick(at(0, 62))])] == [["pageview/it.wikipedia"]]
    assert [alert.signals for alert in pipeline.send([tick(at(0, 72))])] == [["signal/trends"]]


def test_a_history_that_ends_is_one_alert_which_the_rest_of_it_withdraws():
    pipeline = Pipeline()
    (alert,) = pipeline.send([signal(label(n), 50) for n in range(20)] + [view(at(n), 9, "week") for n in range(100)])
    (withdrawal,) = pipeline.send([signal(label(n), 50) for n in range(20, 100)])
    assert (alert.week, withdrawal.supersedes) == (label(20), alert.id)
