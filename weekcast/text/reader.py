"""Read batches of posts and news: the one entry point of this package."""

from collections.abc import Sequence

from weekcast.schemas.events import News, Post
from weekcast.schemas.regions import normal_region
from weekcast.schemas.settings.text import TextSettings
from weekcast.text.language import identify_languages
from weekcast.text.places import Locator, region_named
from weekcast.text.reading import NO_FINDING, Finding, Reading
from weekcast.text.tagger import Tagger


class Reader:
    """What it says of a text depends on that text's event alone, not on the rest of the batch or on earlier ones."""

    def __init__(self, tagger: Tagger | None = None, settings: TextSettings | None = None) -> None:
        settings = settings or TextSettings()
        self.tagger = tagger or Tagger()
        self._locator = Locator()
        self._places_in_text = settings.places_in_text
        self._feed_regions = {feed: normal_region(region) for feed, region in settings.feed_regions.items()}
        self._language_regions = {
            code.lower(): normal_region(region) for code, region in settings.language_regions.items()
        }

    def read_posts(self, posts: Sequence[Post]) -> Reading:
        texts = [post.text for post in posts]
        langs = identify_languages(texts, [post.lang for post in posts])
        findings = self.tagger.tag(texts, langs)
        regions = self._locator.locate(posts)
        if self._places_in_text:
            regions = _or_named(regions, texts, findings)
        if self._feed_regions or self._language_regions:
            regions = [
                region or self._feed_regions.get(post.feed or "") or self._language_regions.get(lang)
                for region, post, lang in zip(regions, posts, langs, strict=True)
            ]
        return Reading(langs, regions, findings)

    def read_news(self, articles: Sequence[News]) -> Reading:
        """Offsets in a finding index `article_text`."""
        from weekcast.text.news import read_articles

        texts = list(map(article_text, articles))
        langs = identify_languages(texts)
        findings, stories = read_articles(self.tagger, texts, langs, [article.time for article in articles])
        regions = [article.region or story.place for article, story in zip(articles, stories, strict=True)]
        return Reading(langs, regions, findings, stories)


def article_text(article: News) -> str:
    return f"{article.title}\n{article.text}" if article.title else article.text


def _or_named(regions: list[str | None], texts: list[str], findings: dict[int, Finding]) -> list[str | None]:
    return [
        region or region_named(texts[index], findings.get(index, NO_FINDING).mentions)
        for index, region in enumerate(regions)
    ]
