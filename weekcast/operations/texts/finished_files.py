"""The posts or articles of files that are read whole, each once, as the stream would count them."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from weekcast.operations.event_input import EventInput
from weekcast.operations.feedback import SILENT, Feedback
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.events import News, Post
from weekcast.schemas.weeks import Calendar
from weekcast.studies.standing_posts import standing_posts


def read_posts(files: Sequence[Path], calendar: Calendar, feedback: Feedback = SILENT) -> list[Post]:
    """Without reposts and deleted posts, and each in its newest edit."""
    source = EventInput(files, feedback)
    posts = standing_posts(chain.from_iterable(source.events(calendar)))
    source.finish()
    if not posts:
        raise WeekcastError(f"no posts, reposts aside, in {', '.join(map(str, files))}")
    return posts


def distinct_articles(files: Sequence[Path], calendar: Calendar, feedback: Feedback = SILENT) -> list[News]:
    """Of articles that share an id, the first."""
    articles: dict[str, News] = {}
    source = EventInput(files, feedback)
    for event in chain.from_iterable(source.events(calendar)):
        if isinstance(event, News):
            articles.setdefault(event.id, event)
    source.finish()
    if not articles:
        raise WeekcastError(f"no `news` events in {', '.join(map(str, files))}")
    return list(articles.values())
