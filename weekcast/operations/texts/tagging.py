"""What `weekcast tag` prints."""

from collections.abc import Iterator, Sequence
from typing import Any

from weekcast.schemas.events import Event, News, Post
from weekcast.schemas.regions import country_of
from weekcast.text.reader import Reader
from weekcast.text.reading import NO_FINDING, Reading


def tagged(reader: Reader, events: Sequence[Event]) -> list[dict[str, Any]]:
    """A line for each post and article, in their order."""
    posts = [event for event in events if isinstance(event, Post)]
    articles = [event for event in events if isinstance(event, News)]
    lines: dict[type, Iterator[dict[str, Any]]] = {
        Post: _lines(posts, reader.read_posts(posts)),
        News: _lines(articles, reader.read_news(articles)),
    }
    return [next(lines[type(event)]) for event in events if type(event) in lines]


def _lines(texts: Sequence[Post | News], reading: Reading) -> Iterator[dict[str, Any]]:
    for i, (text, lang, region) in enumerate(zip(texts, reading.langs, reading.regions, strict=True)):
        finding = reading.findings.get(i, NO_FINDING)
        line = {"id": text.id, "lang": lang, "country": country_of(region or ""), "region": region}
        if isinstance(text, Post):
            yield line | {"illness_report": finding.illness_report, "mentions": finding.mentions}
        else:
            story = reading.stories[i]
            told = {"disease": story.disease, "place": story.place, "cases": story.cases, "deaths": story.deaths}
            yield line | {"mentions": finding.mentions} | told | {"happening": story.happening}
