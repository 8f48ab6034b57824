import pytest
from msgspec import structs

from tests.engine.alerting.test_silences import at, posts
from tests.events import official, signal, tick
from tests.pipeline import Pipeline
from tests.simulated_posts import World, label
from weekcast.schemas.settings import Settings
from weekcast.schemas.settings.alerts import AlertSettings


def states(pipeline):
    return [(alert.week, alert.state, alert.last_week) for alert in pipeline.board.alerts.raised()]


def trends(numbers, high=(10, 11)):
    return [event for n in numbers for event in (signal(label(n), 90 if n in high else 20 + n * 7 % 5), tick(at(n, 7)))]


def figures(numbers, high):
    return [official(label(n), 200 if n in high else 20 + n * 7 % 5, at(n + 2, 3)) for n in numbers]


def test_an_outbreak_ends_once_after_three_quiet_weeks_also_in_a_replay():
    live, replay = Pipeline(), Pipeline()
    for number in range(20):
        live.send(trends([number]))
        live.restart()
        if number == 13:
            assert states(live) == [(label(10), "ongoing", label(11))]
        assert len(live.ends) == (live.board.closing.closed >= live.settings.calendar.parse(label(14)))
    replay.send(trends(range(20)))
    (alert,), (end,) = live.alerts, live.ends
    assert live.outputs == replay.outputs == [alert, end]
    assert (end.id, end.supersedes, end.withdraws) == (f"{alert.id}/ended", alert.id, False)
    assert states(live) == [(label(10), "ended", label(11))]


def test_a_correction_withdraws_an_alert_that_has_ended():
    pipeline = Pipeline()
    pipeline.send(trends(range(20)))
    (withdrawal,) = pipeline.send(trends((10, 11), high=()))
    assert withdrawal.withdraws
    assert [state for _, state, _ in states(pipeline)] == ["withdrawn"]


def test_an_alert_of_a_source_that_is_no_longer_watched_still_ends():
    pipeline = Pipeline()
    pipeline.send(trends(range(12)))
    pipeline.settings = Settings(alerts=AlertSettings(sources=("post",)))
    pipeline.restart()
    pipeline.send(trends(range(12, 17)))
    assert [end.supersedes for end in pipeline.ends] == [alert.id for alert in pipeline.alerts] != []


def test_an_official_outbreak_waits_for_its_figures_and_is_raised_again_if_they_come_late_and_high():
    pipeline = Pipeline()
    pipeline.send([*figures(range(21), high=[20]), tick(at(27))])
    assert states(pipeline) == [(label(20), "ongoing", label(20))]
    pipeline.send([tick(at(36))])
    assert states(pipeline) == [(label(20), "ended", label(20))]
    late = [official(label(n), 200 * 1.5 ** (n - 20), at(36)) for n in range(21, 25)]
    assert [alert.id for alert in pipeline.send(late) if hasattr(alert, "kind")] == [f"outbreak/IT/ili/{label(20)}/2"]


@pytest.mark.parametrize("back", [at(6, 4), at(7, 6), at(9, 0.1)])
def test_an_outage_ends_as_soon_as_the_feed_is_back_and_a_new_silence_is_a_new_one(back):
    everything, pipeline = posts(World(posts=1_000), range(10)), Pipeline()
    pipeline.send([*(post for post in everything if post.time < at(6, 0.2)), tick(at(6, 1))])
    pipeline.send([tick(back)])
    assert [state for _, state, _ in states(pipeline)] == ["ongoing"]
    pipeline.send([*(post for post in everything if back < post.time < back + 7_200), tick(back + 7_200)])
    assert [state for _, state, _ in states(pipeline)] == ["ended"]
    assert len(pipeline.send([tick(back + 2 * 86_400)])) == 1
    assert [state for _, state, _ in states(pipeline)] == ["ended", "ongoing"]


def test_a_collapse_lasts_until_the_volume_is_back():
    pipeline = Pipeline()
    for number, volume in enumerate([600] * 6 + [40] * 3 + [600]):
        pipeline.send(World(posts=volume, seed=number).week(number))
        assert [state for _, state, _ in states(pipeline)] == ["ongoing" if number < 9 else "ended"] * (number >= 6)


def test_an_alert_of_0_1_0_that_outlasts_the_upgrade_has_its_end_sent():
    pipeline = Pipeline()
    pipeline.send(trends(range(12)))
    entries = pipeline.board.alerts._book.entries
    for name, entry in list(entries.items()):
        entries.put(name, type(entry)(structs.replace(entry.alert, state=None), entry.source, entry.rules))
    pipeline.store("board", entries.changes())
    pipeline.restart()
    pipeline.send([])
    pipeline.send(trends(range(12, 17)))
    assert len(pipeline.ends) == len(pipeline.alerts) == 1
