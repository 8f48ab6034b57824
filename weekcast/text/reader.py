"""Read batches of posts and news: the one entry point of this package."""

from collections.abc import Sequence

from weekcast.schemas.events import News, Post
from weekcast.text.reading import Reading


class Reader:
    def read_posts(self, posts: Sequence[Post]) -> Reading:
        return Reading([post.lang or "en" for post in posts], [post.region for post in posts], {})

    def read_news(self, articles: Sequence[News]) -> Reading:
        """Offsets in a finding index `article_text`."""
        return Reading(["en"] * len(articles), [article.region for article in articles], {})


def article_text(article: News) -> str:
    return f"{article.title}\n{article.text}" if article.title else article.text
