"""What a news article is about: its main disease, its place, its cases and deaths, and whether it reports an event."""

from weekcast.text.news.stories import read_articles

__all__ = ["read_articles"]
