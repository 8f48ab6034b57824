"""Exploring the counts."""

import pytest

from tests.events import post
from tests.pipeline import Pipeline
from tests.web.visiting import after, page_of, shown, text_of
from weekcast.engine.messages import Partial, Progress, Tally
from weekcast.schemas.errors import BadValue
from weekcast.web.dashboard.visit import SIGNALS


@pytest.fixture(scope="module")
def old_posts():
    """Posts that ended years before the news did."""
    places = ["US-TX", "US-TX", "US-OH", "FR", "FR", "FR", "BR"]
    events = [post(n, f"I have a fever, day {n}", "2021-07-07", region=region) for n, region in enumerate(places)]
    events += [post("early", "I have a cough", "2019-01-09", region="FR")]
    news = {"type": "news", "title": "Cholera outbreak in Kenya", "text": "Cholera cases rose in Kenya."}
    return after(events + [news | {"id": f"n{day}", "time": f"2026-03-{day}"} for day in (10, 11, 17, 24)])


def test_without_figures_the_first_page_explores_the_newest_posts(old_posts):
    page = page_of(old_posts)
    assert "All posts 7" in text_of(page, "signals") and "Fever: people who say they have it" in text_of(page)
    assert "France 3 United States 3 Brazil 1" in text_of(page, "map")
    assert "Cough" not in text_of(page)


def test_any_region_source_and_period_can_be_chosen(old_posts):
    assert "Texas 2 Ohio 1" in shown(old_posts, SIGNALS, "map", region="United States")
    assert "Cough: mentions 1" in shown(old_posts, SIGNALS, region="FR", **{"from": "2019-01-01", "to": "2019-W30"})
    assert "Cholera: mentions 4" in shown(old_posts, SIGNALS, source="news", region="Kenya", words="CHOL")
    with pytest.raises(BadValue, match="ends before it starts"):
        page_of(old_posts, SIGNALS, **{"from": "2021-01-01", "to": "2020-01-01"})


def test_a_topic_is_named_as_one():
    pipeline = Pipeline()
    week = pipeline.settings.calendar.parse("2024-W01")
    tally = Tally("post", week, pipeline.settings.calendar.start(week), {"IT": {"all": 9.0, "topic:vaccines": 4.0}})
    pipeline.board.apply(Partial(0, Progress(1), [tally]))
    pipeline.board.update()
    assert "Topic: vaccines 4" in shown(pipeline, region="IT")
