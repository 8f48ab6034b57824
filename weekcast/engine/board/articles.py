"""The articles about health of all partitions, with the copies of each story brought together."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from weekcast.engine.board.paged_rows import PagedRows
from weekcast.engine.geography import Geography
from weekcast.engine.messages import Article
from weekcast.engine.state import Chunks, Shelf
from weekcast.schemas.regions import country_of
from weekcast.schemas.times import format_time
from weekcast.text.reading import SKETCH_HASHES

ARTICLES = "articles"
_PAGE_ROWS = 256
_LISTED = 10
_HASH_BYTES, _BAND_HASHES = 2, 3
"""Two sketches are compared only if they agree in a whole band of hashes."""
_LEAST_AGREEMENT = 0.6

Repeats = dict[str, dict[str, int]]
"""By region, then signal."""


class Articles:
    """Keeps a week's articles until its ids are forgotten, and from then on one report of each disease and country."""

    def __init__(self, geography: Geography) -> None:
        self._geography = geography
        self._rows: PagedRows[Article] = PagedRows(ARTICLES, Article, _PAGE_ROWS)
        self._folded: Shelf[int, tuple[list[Article], Repeats]] = Shelf("stories", int, tuple[list[Article], Repeats])
        self._stories: dict[int, list[list[Article]]] = {}

    def stories(self, week: int) -> list[list[Article]]:
        """Each story's copies. Both are in order of time."""
        if week not in self._stories:
            self._stories[week] = _grouped([*self._rows.records(week), *self._folded.get(week, ([], {}))[0]])
        return self._stories[week]

    def repeats(self, week: int) -> Repeats:
        """How many of the articles counted only repeat a story, with regions rolled up as in the counts."""
        if week in self._folded:
            return self._folded[week][1]
        found: dict[str, Counter[str]] = defaultdict(Counter)
        for copies in self.stories(week):
            if len(copies) > 1:
                for (region, signal), count in Counter(cell for one in copies for cell in self._cells(one)).items():
                    found[region][signal] += count - 1
        return {region: dict(counts) for region, counts in found.items()}

    def evidence(self, week: int, region: str, signal: str) -> list[dict[str, Any]]:
        """The stories behind a week's count, the most copied first. `signal` is a concept or a keyword's signal."""
        return cited(sorted(self.about(week, region, signal), key=len, reverse=True))

    def about(self, week: int, region: str, signal: str) -> list[list[Article]]:
        """As `stories`, with only the articles that count for a region and signal."""
        stories = ([one for one in copies if (region, signal) in self._cells(one)] for copies in self.stories(week))
        return list(filter(None, stories))

    def add(self, week: int, offset: int, articles: dict[int, Article | None]) -> None:
        self._rows.add(week, offset, articles)
        self._stories.pop(week, None)

    def fold(self, week: int) -> None:
        """Drop the articles that no alert needs any longer."""
        if week in self._rows.weeks:
            reports = [copies[0] for copies in self.stories(week) if copies[0].story.happening]
            firsts = {(one.story.disease, country_of(one.place), one.story.fatal): one for one in reversed(reports)}
            self._folded.put(week, (list(firsts.values()), self.repeats(week)))
            self._rows.drop(week)
            del self._stories[week]

    def changes(self) -> dict[str, bytes | None]:
        return self._rows.changes() | self._folded.changes()

    def load(self, chunks: Chunks) -> set[int]:
        """Take in stored changes, and return the weeks they touch."""
        weeks = self._rows.load(chunks).union(self._folded.load(chunks))
        for week in weeks:
            self._stories.pop(week, None)
        return weeks

    def _cells(self, article: Article) -> list[tuple[str, str]]:
        return [(region, signal) for region in self._geography.containing(article.region) for signal in article.signals]


def cited(stories: Iterable[list[Article]]) -> list[dict[str, Any]]:
    """The first few stories, as an alert's evidence gives them."""
    return [
        {"id": first.id, "title": first.title, "url": first.url, "time": format_time(first.time)}
        | {"cases": first.story.local[0], "deaths": first.story.local[1], "copies": 1 + len(others)}
        for first, *others in list(stories)[:_LISTED]
    ]


def _grouped(articles: list[Article]) -> list[list[Article]]:
    """Copies are worded much alike, and agree on the disease, the country and the numbers."""
    stories: list[list[Article]] = []
    by_band: dict[tuple[object, ...], list[Article]] = {}
    for article in sorted(articles, key=lambda one: (one.time, one.id)):
        bands = list(_bands(article))
        known = (by_band[band] for band in bands if band in by_band)
        copies = next((one for one in known if _agreement(one[0], article) >= _LEAST_AGREEMENT), None)
        if copies is None:
            stories.append(copies := [])
        copies.append(article)
        for band in bands:
            by_band.setdefault(band, copies)
    return stories


def _bands(article: Article) -> Iterator[tuple[object, ...]]:
    story, size = article.story, _BAND_HASHES * _HASH_BYTES
    for start in range(0, len(article.sketch) - size + 1, size):
        yield story.disease, (story.place or "")[:2], story.local, start, article.sketch[start : start + size]


def _agreement(one: Article, other: Article) -> float:
    hashes = zip(memoryview(one.sketch).cast("H"), memoryview(other.sketch).cast("H"), strict=True)
    return sum(mine == theirs for mine, theirs in hashes) / SKETCH_HASHES
