"""The dashboard in its various states, without a browser."""

import math
import re
from html import unescape
from types import SimpleNamespace

import pytest

from tests.events import official, post, signal, tick, view
from tests.pipeline import NOW, Pipeline
from tests.seasons import MARKUP
from weekcast.engine.messages import Partial, Progress, Tally
from weekcast.schemas.weeks import Calendar
from weekcast.web.dashboard import dashboard
from weekcast.web.status import Status


def shown(pipeline, now=NOW, **query):
    source = SimpleNamespace(board=pipeline.board, status=lambda: Status(True, [0], True))
    page = dashboard(source, query, now).partition("<body>")[2]
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", page)).split())


def after(events):
    pipeline = Pipeline()
    pipeline.send(events)
    return pipeline


@pytest.mark.parametrize(
    ("events", "query", "expected"),
    [
        ([], {}, "No events yet"),
        ([post(1, "I have a fever")], {}, "no official figures yet"),
        ([post(1, "I have a fever")], {}, "fever – – 1"),
        ([official("2024-W01", 3)], {}, "Last complete week, 2024-W01 3"),
        ([official("2024-W01", 3, "2024-01-03")], {}, "The first nowcast comes when"),
        ([official("2024-W01", 3)], {"region": "fr", "weeks": "x"}, "no official figures of ili in FR"),
        ([official("2024-W01", 3)], {"target": "other"}, "no official figures of other in IT"),
        ([official("2024-W01", 3), official("2024-W01", None)], {}, "No source has sent anything"),
    ],
)
def test_empty_states_say_what_is_missing(events, query, expected):
    assert expected in shown(after(events), **query)


def test_a_week_without_data_is_a_dash_and_its_feed_is_late():
    events = [signal(f"2024-W0{n}", 10 + n) for n in range(1, 5)] + [tick("2024-02-14")]
    page = shown(after(events))
    assert "flu 12.5 – –" in page
    assert "Data are missing from trends" in page


def test_a_live_deployment_ages_by_the_wall_clock():
    day = NOW // 86_400 * 86_400
    pipeline = after([view(day - n * 86_400, 5, "day") for n in range(1, 30)])
    assert "it.wikipedia 44 hours old up to date" in shown(pipeline)
    assert "it.wikipedia 5 days old late" in shown(pipeline, now=NOW + 4 * 86_400)


def test_views_that_the_model_treats_as_missing_are_not_called_up_to_date():
    day = NOW // 86_400 * 86_400
    pipeline = after([view(day - n * 86_400, 1 if n <= 10 else 500, "day") for n in range(1, 60)])
    assert "it.wikipedia 44 hours old too little" in shown(pipeline)


def test_markup_in_drivers_and_alerts_is_escaped():
    rates = [2 + 9 * math.exp(-(((n - 20) % 52 - 26) ** 2) / 30) + math.sin(n**2) / 3 for n in range(150)]
    labels = [Calendar.ISO.label(2600 + n) for n in range(150)]
    events = [signal(week, 10 * rate, f"a:{MARKUP}") for week, rate in zip(labels, rates, strict=True)]
    events += [official(week, rate, region=MARKUP) for week, rate in zip(labels[:-3], rates, strict=False)]
    source = SimpleNamespace(board=after(events).board, status=lambda: Status(True, [0], True))
    sections = {part[:6]: part for part in dashboard(source, {}, NOW).split('<section id="')}
    for name in ("driver", "alerts"):
        assert "&lt;img" in sections[name]
    assert not any("<img" in part for part in sections.values())


def test_topics_are_listed_apart_from_signals():
    pipeline = Pipeline()
    week = pipeline.settings.calendar.parse("2024-W01")
    tally = Tally("post", week, pipeline.settings.calendar.start(week), {"IT": {"all": 9.0, "topic:vaccines": 4.0}})
    pipeline.board.apply(Partial(0, Progress(1), [tally]))
    pipeline.board.update()
    signals, _, topics = shown(pipeline, region="IT").rpartition("Topics")
    assert "Posts in IT CSV vaccines – – 4" in topics
    assert "vaccines" not in signals
