"""Read batches of posts and news: the one entry point of this package."""

from collections.abc import Sequence

from weekcast.schemas.events import News, Post
from weekcast.text.language import identify_languages
from weekcast.text.reading import Reading
from weekcast.text.tagger import Tagger


class Reader:
    def __init__(self, tagger: Tagger | None = None) -> None:
        self._tagger = tagger or Tagger()

    def read_posts(self, posts: Sequence[Post]) -> Reading:
        texts = [post.text for post in posts]
        langs = identify_languages(texts, [post.lang for post in posts])
        return Reading(langs, [post.region for post in posts], self._tagger.tag(texts, langs))

    def read_news(self, articles: Sequence[News]) -> Reading:
        """Offsets in a finding index `article_text`."""
        texts = list(map(article_text, articles))
        langs = identify_languages(texts)
        return Reading(langs, [article.region for article in articles], self._tagger.tag_news(texts, langs))


def article_text(article: News) -> str:
    return f"{article.title}\n{article.text}" if article.title else article.text
