"""Choose keywords from past news, and count them by week as the stream would."""

from collections import Counter
from collections.abc import Callable, Sequence

from weekcast.schemas.csv_text import csv_text
from weekcast.schemas.events import News
from weekcast.schemas.settings.news import NewsSettings
from weekcast.schemas.weeks import Calendar
from weekcast.text.keywords import keyword_labeller, keyword_signals
from weekcast.text.language import identify_languages
from weekcast.text.reader import article_text
from weekcast.text.topic_words import split_words


def related_keywords(
    articles: Sequence[News],
    seeds: Sequence[str],
    unlike: Sequence[str],
    nearest: int,
    exclude: Sequence[str],
    advance: Callable[[float], None],
) -> dict[str, float]:
    """As `related_words`, for articles and for words as they were typed."""
    from weekcast.models.papers.related_words import related_words

    texts = split_words(list(map(article_text, articles)))
    return related_words(texts, _words(seeds), unlike=_words(unlike), nearest=nearest, exclude=exclude, advance=advance)


def weekly_counts(articles: Sequence[News], news: NewsSettings, calendar: Calendar) -> str:
    """CSV with a column for each keyword, of which there is at least one, and every week that the articles span."""
    texts, weeks = list(map(article_text, articles)), [calendar.week_of(article.time) for article in articles]
    label, signals = keyword_labeller(news), keyword_signals(news.keywords)
    assert label
    labels = label(texts, identify_languages(texts))
    counts = Counter((week, signal) for week, found in zip(weeks, labels, strict=True) for signal in found)
    span = range(min(weeks), max(weeks) + 1)
    rows = ([calendar.label(week), *(counts[week, signal] for signal in signals)] for week in span)
    return csv_text(["week", *signals], rows)


def _words(typed: Sequence[str]) -> list[str]:
    return [word for text, found in zip(typed, split_words(typed), strict=True) for word in found or [text]]
