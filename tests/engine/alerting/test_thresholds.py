from collections import Counter

import pytest

from tests.events import official, tick
from tests.pipeline import Pipeline
from weekcast.schemas.series import Series
from weekcast.schemas.settings import Settings, Target
from weekcast.schemas.settings.alerts import AlertSettings
from weekcast.schemas.weeks import Calendar
from weekcast.studies.simulation import flu_rates

ISO = Calendar.ISO
FIRST = ISO.parse("2019-W32")


def pipeline(**target):
    return Pipeline(Settings(targets=(Target("ili", **target),), alerts=AlertSettings(sources=())))


def week(number, value):
    """A figure issued on the Thursday of the week after next."""
    return [official(ISO.label(FIRST + number), value, ISO.start(FIRST + number + 2) + 3e5)]


def test_learned_thresholds_give_one_alert_a_season_from_the_third_and_a_replay_gives_the_same():
    weeks = [week(number, rate) for number, rate in enumerate(flu_rates(205).tolist())]
    live, replay = pipeline(), pipeline()
    for events in weeks:
        live.send(events)
    replay.send([event for events in weeks for event in events])
    assert [alert.id for alert in live.alerts] == [alert.id for alert in replay.alerts]
    assert Counter((ISO.parse(alert.week) - FIRST) // 52 for alert in live.alerts) == {2: 1, 3: 1}
    track = replay.board.nowcasts.track(Series("ili", "IT"))
    assert not any(nowcast.levels for nowcast in track[:90])
    assert all(sum(nowcast.levels.values()) == pytest.approx(1) for nowcast in track[110:])


@pytest.mark.parametrize("issued_later", [0, 1e6])
def test_a_given_threshold_alerts_and_a_corrected_figure_withdraws_it(issued_later):
    given = pipeline(threshold=5, unit="per 1,000")
    given.send([event for number in range(30) for event in week(number, 2 + number % 3 / 10)])
    assert given.alerts == []
    (wrong,) = week(30, 21.0)
    given.send([wrong, tick(ISO.end(FIRST + 32) + 2e5)])
    (alert,) = given.alerts
    assert (alert.kind, alert.signals, alert.evidence["threshold"]) == ("epidemic_threshold", ["ili"], 5)
    assert "per 1,000" in alert.message
    given.send([wrong | {"value": 2.1, "issued": wrong["issued"] + issued_later}])
    assert [one.supersedes for one in given.alerts] == [None, alert.id]
