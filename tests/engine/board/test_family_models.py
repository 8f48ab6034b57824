"""A target's series share one model, whose state is stored."""

import msgspec
import pytest
from msgspec import structs

from tests.events import official, signal, tick
from tests.histories import FIRST, ISO, regional_counts
from tests.pipeline import Pipeline
from weekcast.engine.queries.as_of import Retrospect
from weekcast.models.replay.run import Run
from weekcast.schemas.series import Series
from weekcast.schemas.times import DAY_SECONDS

WEEKS, REGIONS = 36, ("ES", "FR", "IT")
COUNTS = regional_counts(3, WEEKS).tolist()


def week_of_events(at, days_late=3):
    """Figures that come at nine tenths and are completed a week later, another target, and a signal."""
    label, issued = ISO.label(FIRST + at), ISO.end(FIRST + at) + days_late * DAY_SECONDS - 1
    events = [signal(label, COUNTS[2][at] + 5, region="IT"), tick(ISO.end(FIRST + at) + 4 * DAY_SECONDS)]
    for region, counts in zip(REGIONS, COUNTS, strict=True):
        events += [official(label, round(0.9 * counts[at]), issued, region)]
        events += [official(ISO.label(FIRST + at - 1), counts[at - 1], issued, region)] * bool(at)
    return [*events, official(label, COUNTS[0][at] / 7, issued, "ES") | {"target": "visits"}]


def sent(weeks, days_late=3):
    pipeline = Pipeline()
    pipeline.send([event for at in range(weeks) for event in week_of_events(at, days_late)])
    return pipeline


def said(pipeline):
    nowcasts = pipeline.board.nowcasts
    found = [*nowcasts.current(), *(one for region in REGIONS for one in nowcasts.track(Series("ili", region)))]
    return [structs.replace(one, id="", revision=0) for one in found]


@pytest.fixture(scope="module")
def unbroken():
    return sent(WEEKS)


@pytest.fixture
def releases(monkeypatch):
    """The week of each release that any model of `ili` takes in."""
    weeks, receive = [], Run.receive

    def counted(run, histories, release, during):
        weeks.extend([during] * (histories[0].target.name == "ili"))
        receive(run, histories, release, during)

    monkeypatch.setattr(Run, "receive", counted)
    return weeks


def test_a_restart_resumes_and_a_changed_past_replays_from_the_nearest_snapshot(unbroken, releases):
    pipeline, wrong = sent(WEEKS - 1), signal(ISO.label(FIRST + WEEKS - 5), 999, region="IT")
    for events in (week_of_events(WEEKS - 1), [wrong], week_of_events(WEEKS - 5)[:1]):
        pipeline.restart()
        releases.clear()
        pipeline.send(events)
        assert 0 < len(releases) <= 10
    assert said(pipeline) == said(unbroken)


def test_snapshots_are_plain_data_and_a_damaged_one_only_costs_time(unbroken):
    pipeline = sent(WEEKS - 1)
    snapshots = pipeline.board.nowcasts.models._snapshots
    for key, (digest, state) in list(snapshots.items()):
        assert set(msgspec.msgpack.decode(state)) == set(Run.STORED)
        snapshots.put(key, (digest, state[:1000]))
    pipeline.store("board", pipeline.board.changes())
    pipeline.restart()
    pipeline.send(week_of_events(WEEKS - 1))
    assert said(pipeline) == said(unbroken)


def test_the_running_week_rewrites_no_snapshot(monkeypatch):
    pipeline, stored = sent(12), []
    monkeypatch.setattr(pipeline, "store", lambda name, changes: stored.extend(changes))
    pipeline.send([signal(ISO.label(FIRST + 12), 50, region="IT")])
    assert stored and not [name for name in stored if name.startswith("models/")]


def test_a_figure_that_comes_on_wednesday_gives_the_forecast_of_one_known_as_its_week_ended(unbroken):
    week, early = FIRST + WEEKS - 1, sent(WEEKS, days_late=0).board
    for region in REGIONS:
        series = Series("ili", region)
        live = [tuple(one.quantiles.values()) for one in unbroken.board.nowcasts.current(series)]
        model = Retrospect(unbroken.board, series)
        exported = model.estimates(model.history(week, ISO.end(week + 1)), week).values()
        histories, _ = early.inputs.histories([early.settings.target("ili", one) for one in REGIONS], week)
        (tested,) = early.nowcasts.models.resumed(model.target, False).rounds(histories, [week], horizons=True)
        assert live == [one.quantiles for one in exported] == [one.quantiles for one in tested[REGIONS.index(region)]]
