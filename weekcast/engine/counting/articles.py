"""What a counter passes on of each article about health: enough to alert on it and to cite it."""

from collections.abc import Sequence

from weekcast.engine.messages import Article, own_region
from weekcast.schemas.events import News
from weekcast.schemas.wording import shortened
from weekcast.text.reading import NO_FINDING, Reading

_TITLE_CHARS, _LINK_CHARS = 200, 2_000


def articles_to_keep(
    news: Sequence[News], texts: Sequence[str], reading: Reading, labels: Sequence[tuple[str, ...]]
) -> dict[int, Article]:
    """Those that count towards a signal or are about a disease, by index."""
    from weekcast.text.news.copies import sketches

    signals = {}
    for i, story in enumerate(reading.stories):
        named = {mention.concept for mention in reading.findings.get(i, NO_FINDING).mentions if not mention.negated}
        if (counted := sorted(named.union(labels[i] if labels else ()))) or story.disease:
            signals[i] = tuple(counted)
    return {
        i: Article(
            news[i].id[:_LINK_CHARS],
            news[i].time,
            _title(news[i]),
            link if (link := news[i].url) and len(link) <= _LINK_CHARS else None,
            reading.langs[i],
            own_region(reading.regions[i]),
            signals[i],
            sketch,
            reading.stories[i],
        )
        for i, sketch in zip(signals, sketches([texts[i] for i in signals]), strict=True)
    }


def _title(article: News) -> str:
    """An article without one goes by its opening words."""
    return shortened(" ".join((article.title or article.text)[: 2 * _TITLE_CHARS].split()), _TITLE_CHARS)
