import numpy as np
import pytest

from tests.events import official, post, signal, tick, view
from tests.pipeline import Pipeline
from weekcast.engine.queries.freshness import freshness_at_end_of
from weekcast.engine.queries.recent_signals import RecentSignals
from weekcast.schemas.weeks import Calendar

ISO = Calendar.ISO
FIRST = ISO.parse("2024-W01")
EVENTS = {
    "post": lambda week, size: [post(f"{week}-{i}", time=ISO.end(week) - 1 - i, region="IT") for i in range(size)],
    "pageview/it.wikipedia": lambda week, size: [view(ISO.start(week), size, "week")],
    "signal/trends": lambda week, size: [signal(ISO.label(week), size)],
}


@pytest.mark.parametrize(
    ("source", "missing"), [("post", True), ("pageview/it.wikipedia", True), ("signal/trends", False)]
)
def test_the_model_and_the_views_agree_on_a_collapsed_week(source, missing):
    pipeline, last = Pipeline(), FIRST + 5
    events = [event for week in range(FIRST, last + 1) for event in EVENTS[source](week, 1 if week == last else 100)]
    pipeline.send([*events, official("2024-W01", 5), tick(ISO.start(last), final=True)])
    board = pipeline.board

    values = board.inputs.history(board.settings.target("ili", "IT"), last).values
    (shown,) = RecentSignals(board, source, "IT", last).signals(1)
    (feed,) = freshness_at_end_of(board, last)
    assert (np.isnan(values[-1]).all(), shown.closed[-1] is None, feed.state == "collapsed") == (missing,) * 3
    assert shown.closed[-2] == values[-2, 0] == 100
