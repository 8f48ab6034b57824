"""From posts, deletes and articles to their contributions. It keeps no state, so any partition can do it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from weekcast.engine.counting.articles import articles_to_keep
from weekcast.engine.counting.contributions import Contributions, Effect, contributions
from weekcast.engine.counting.routing import IdHasher
from weekcast.engine.counting.seen_ids import DELETED, Contribution
from weekcast.engine.messages import own_region
from weekcast.engine.redefined import Definitions
from weekcast.schemas.events import Delete, News, Post
from weekcast.schemas.regions import ALL
from weekcast.schemas.settings import Settings
from weekcast.schemas.sources import NEWS, POST
from weekcast.schemas.times import WEEK_SECONDS
from weekcast.text.reading import NO_FINDING, CueFinder, Labeller, Reading

if TYPE_CHECKING:
    from weekcast.engine.counting.illness_reports import ReportMaker

if TYPE_CHECKING:
    from weekcast.text.reader import Reader


@dataclass(frozen=True)
class TextTools:
    """Everything that turns a text into signals."""

    reader: "Reader"
    post_labeller: Labeller | None = None
    news_labeller: Labeller | None = None
    cue_finder: CueFinder | None = None
    definitions: Mapping[str, Definitions] = field(default_factory=dict)
    """By source."""


class TextReading:
    def __init__(self, settings: Settings, secret: bytes, ids: IdHasher, load_tools: Callable[[], TextTools]) -> None:
        self._settings, self._secret, self._ids, self._load_tools = settings, secret, ids, load_tools
        self._calendar = settings.calendar

    @cached_property
    def reports(self) -> "ReportMaker":
        from weekcast.engine.counting.illness_reports import ReportMaker

        return ReportMaker(self._settings, self._secret)

    @cached_property
    def _tools(self) -> TextTools:
        return self._load_tools()

    def definitions(self, source: str) -> Definitions:
        return self._tools.definitions.get(source, {})

    def posts(self, posts: Sequence[Post], positions: Sequence[int]) -> Contributions:
        tools, texts = self._tools, [post.text for post in posts]
        reading = tools.reader.read_posts(posts)
        labels = tools.post_labeller(texts, reading.langs) if tools.post_labeller else ()
        cues = tools.cue_finder(texts, reading) if tools.cue_finder else {}
        reports = self.reports.make(posts, reading, cues)
        edits = [i for i, post in enumerate(posts) if post.edited is not None or post.only_if_known]

        def effect(i: int, week: int, region: str, signals: tuple[str, ...]) -> Effect:
            post, report = posts[i], reports.get(i)
            edited = -np.inf if post.edited is None else post.edited
            return Effect(Contribution(POST, week, region, signals, edited, bool(report)), report, post.only_if_known)

        return self._contributions(POST, posts, positions, reading, labels, {*cues, *edits}, effect)

    def news(self, news: Sequence[News], positions: Sequence[int]) -> Contributions:
        from weekcast.text.reader import article_text

        tools, texts = self._tools, list(map(article_text, news))
        reading = tools.reader.read_news(news)
        labels = tools.news_labeller(texts, reading.langs) if tools.news_labeller else ()
        articles = articles_to_keep(news, texts, reading, labels)

        def effect(i: int, week: int, region: str, signals: tuple[str, ...]) -> Effect:
            imported = -np.inf if (given := news[i].imported) is None else given
            return Effect(Contribution(NEWS, week, region, signals, imported), article=articles.get(i))

        return self._contributions(NEWS, news, positions, reading, labels, set(range(len(news))), effect)

    def deletes(self, deletes: Sequence[Delete], positions: Sequence[int], arrival: float) -> Contributions:
        mark = Effect(Contribution(DELETED, self._calendar.week_of(arrival), edited=np.inf))
        return contributions([mark], self._ids.keys(POST, [delete.id for delete in deletes]), arrival, 0, positions)

    def _contributions(
        self,
        source: str,
        items: Sequence[Any],
        positions: Sequence[int],
        reading: Reading,
        labels: Sequence[tuple[str, ...]],
        unusual: set[int],
        effect: Callable[[int, int, str, tuple[str, ...]], Effect],
    ) -> Contributions:
        """Items with a finding, and `unusual` ones, each get an `effect` of their own. The others share theirs."""
        times = np.array([item.time for item in items], float)
        weeks = ((times + self._calendar.shift_seconds) // WEEK_SECONDS).astype(int).tolist()
        kinds = list(zip(weeks, reading.regions, labels or [()] * len(items), strict=True))
        numbers = {kind: number for number, kind in enumerate(dict.fromkeys(kinds))}
        effects = [
            Effect(Contribution(source, week, own_region(region), tuple(sorted({ALL, *signals}))))
            for week, region, signals in numbers
        ]
        chosen = list(map(numbers.__getitem__, kinds))
        for i in unusual.union(reading.findings):
            _, week, region, signals, *_ = effects[chosen[i]].contribution
            named = {mention.concept for mention in reading.findings.get(i, NO_FINDING).mentions if not mention.negated}
            chosen[i] = len(effects)
            effects.append(effect(i, week, region, tuple(sorted(named.union(signals)))))
        return contributions(effects, self._ids.keys(source, [item.id for item in items]), times, chosen, positions)
