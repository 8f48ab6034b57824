import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.events import official, post, signal, tick, view
from tests.pipeline import Pipeline
from tests.simulated_posts import FIRST_WEEK, label
from weekcast.schemas.settings import Settings, Target
from weekcast.schemas.weeks import Calendar

weeks = st.builds(range, st.integers(0, 8), st.integers(4, 14))
values = st.sampled_from([0, 0.5, 7, 300, 1e15])
regions = st.sampled_from(["US-TX", "US", "all", "North"])


def at(number, days=0):
    return Calendar.ISO.start(FIRST_WEEK + number) + days * 86_400


def posts(numbers, region, text):
    return [post(f"{n}-{i}", f"{text} {i}", at(n, i / 6), region=region) for n in numbers for i in range(40)]


batches = st.one_of(
    st.builds(posts, weeks, regions, st.sampled_from(["Hello", "I have a rash and a fever"])),
    st.builds(lambda ns: [{"type": "delete", "id": f"{n}-{i}"} for n in ns for i in range(40)], weeks),
    st.builds(
        lambda ns, v, period: [view(at(n), v, period) for n in ns], weeks, values, st.sampled_from(["day", "week"])
    ),
    st.builds(
        lambda ns, v, name, region: [signal(label(n), v, name, region=region) for n in ns],
        *(weeks, values, st.sampled_from(["flu", "all"]), regions),
    ),
    st.builds(lambda ns, v, r: [official(label(n), v, at(n + 2), r) for n in ns], weeks, values | st.none(), regions),
    st.builds(lambda n, final: [tick(at(n, 3), final=final)], st.integers(0, 20), st.booleans()),
)


@pytest.mark.filterwarnings("error::RuntimeWarning:weekcast.engine.alerting")
@settings(max_examples=25)
@given(st.lists(batches, min_size=2, max_size=7))
def test_no_id_is_sent_twice_and_a_restart_adds_nothing(sent):
    pipeline = Pipeline(Settings(targets=(Target("ili", threshold=5),)))
    for events in sent:
        pipeline.send(events)
    alerts = pipeline.alerts
    pipeline.restart()
    pipeline.send([])
    assert pipeline.alerts == alerts
    assert len({alert.id for alert in alerts}) == len(alerts)
    for alert in alerts:
        json.dumps(alert.evidence, allow_nan=False)


@settings(max_examples=15)
@given(st.lists(batches, min_size=2, max_size=6), st.integers(1, 200))
def test_outputs_are_the_same_from_snapshots_and_in_any_batches(sent, batch):
    whole, resumed = (Pipeline(Settings(targets=(Target("ili", threshold=5),))) for _ in range(2))
    for events in sent:
        assert resumed.send(events, batch) == whole.send(events)
        resumed.restart()
    assert resumed.counts() == whole.counts()
    assert len({output.id for output in whole.outputs}) == len(whole.outputs)
    assert whole.board.nowcasts.problems() == {}
