"""Weekly counts of posts and news in one partition."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from typing import TYPE_CHECKING, Any
from zlib import crc32

import numpy as np
from msgspec import structs

from weekcast.engine.counting.articles import articles_to_keep
from weekcast.engine.counting.seen_ids import DELETED, Contribution, SeenIds
from weekcast.engine.messages import VOCABULARY, Article, Bucket, IllnessReport, Tally, own_region
from weekcast.engine.state import Chunks, Shelf
from weekcast.schemas.events import Delete, News, Post, Undo
from weekcast.schemas.regions import ALL
from weekcast.schemas.sources import NEWS, POST
from weekcast.schemas.weeks import Calendar
from weekcast.text.reading import NO_FINDING, CueFinder, Finding, Labeller, Reading

if TYPE_CHECKING:
    from weekcast.text.reader import Reader

_WORDS = re.compile(r"https?://\S+|@[\w.@-]+|(\w+)")
_SHORT_TEXT_WORDS = 6


@dataclass(frozen=True)
class TextTools:
    """Everything that turns a text into signals."""

    reader: "Reader"
    post_labeller: Labeller | None = None
    news_labeller: Labeller | None = None
    cue_finder: CueFinder | None = None


class TextCounts:
    """Counts each post and article once, in the week of its time, and follows edits and deletes."""

    def __init__(
        self, calendar: Calendar, secret: bytes, seen: SeenIds, load_tools: Callable[[], TextTools], chunks: Chunks
    ) -> None:
        self._calendar = calendar
        self._secret = secret
        self._seen = seen
        self._load_tools = load_tools
        self._tallies: Shelf[Bucket, Tally] = Shelf("texts", Bucket, Tally)
        self._tallies.load(chunks)
        self._unsent: set[Bucket] = set()
        self._reports: dict[int, dict[int, IllnessReport | None]] = {}
        self._articles: dict[int, dict[int, Article | None]] = {}

    @cached_property
    def _tools(self) -> TextTools:
        return self._load_tools()

    def add_posts(self, posts: Sequence[Post], weeks: list[int], arrival: float) -> None:
        if any(post.only_if_known for post in posts):
            posts, weeks = self._without_stray_edits(posts, weeks)
            if not posts:
                return
        tools, texts = self._tools, [post.text for post in posts]
        reading = tools.reader.read_posts(posts)
        labels = tools.post_labeller(texts, reading.langs) if tools.post_labeller else ()
        cues = tools.cue_finder(texts, reading) if tools.cue_finder else {}
        reports = {
            i: self._report(
                posts[i], weeks[i], reading.regions[i], reading.findings.get(i, NO_FINDING), cues.get(i, {})
            )
            for i in cues.keys() | {i for i, finding in reading.findings.items() if finding.ill}
        }
        edits = {i: post.edited for i, post in enumerate(posts) if post.edited is not None}
        self._add(POST, posts, weeks, reading, labels, edits, reports, arrival)

    def add_news(self, articles: Sequence[News], weeks: list[int], arrival: float) -> None:
        from weekcast.text.reader import article_text

        tools, texts = self._tools, list(map(article_text, articles))
        reading = tools.reader.read_news(articles)
        labels = tools.news_labeller(texts, reading.langs) if tools.news_labeller else ()
        firsts = {article.id: i for i, article in reversed([*enumerate(articles)])}
        imports = {i: article.imported for i, article in enumerate(articles) if article.imported is not None}
        for i, article in articles_to_keep(articles, texts, reading, labels).items():
            key, entry = self._seen.find(NEWS, articles[i].id)
            if firsts[articles[i].id] == i and not (entry and entry.signals):
                self._articles.setdefault(weeks[i], {})[key] = article
        self._add(NEWS, articles, weeks, reading, labels, imports, {}, arrival)

    def undo_article(self, undo: Undo) -> None:
        """Take back an article if it was this import that brought it. It counts again if it comes again."""
        key, entry = self._seen.find(NEWS, undo.name)
        if entry and entry.edited == undo.imported:
            self._seen.replace(key, Contribution(NEWS, entry.week))
            self._count(entry, -1)
            self._articles.setdefault(entry.week, {})[key] = None
            if not (tally := self._tally(entry[:2])).counts:
                tally.newest = -np.inf

    def delete(self, deletes: Sequence[Delete], arrival: float) -> None:
        """Undo each post. The id stays marked, so that the post is not counted if it comes, or comes again, later."""
        keys = self._seen.keys(POST, [delete.id for delete in deletes])
        mark = self._seen.code(Contribution(DELETED, self._calendar.week_of(arrival), edited=np.inf))
        earlier, _ = self._seen.claim(keys, np.full(len(keys), mark, np.int32), arrival)
        for key in keys[earlier >= 0].tolist():
            self._supersede(key, Contribution(POST, self._seen.entry(key).week, edited=np.inf), None, 0.0)

    def mark_forgotten(self, bucket: Bucket) -> None:
        if bucket in self._tallies:
            self._tally(bucket).forgotten = True

    def unsent(self) -> tuple[list[Tally], dict[int, dict[int, IllnessReport | None]]]:
        """Copies of the tallies that changed since the last call, and the reports made or withdrawn since."""
        tallies = [self._tallies[bucket] for bucket in self._unsent]
        copies = [structs.replace(t, counts={r: dict(c) for r, c in t.counts.items()}) for t in tallies]
        reports, self._reports, self._unsent = self._reports, {}, set()
        return copies, reports

    def unsent_articles(self) -> dict[int, dict[int, Article | None]]:
        """The articles about health that were counted or undone since the last call."""
        articles, self._articles = self._articles, {}
        return articles

    def changes(self) -> dict[str, bytes | None]:
        return self._tallies.changes()

    def _add(
        self,
        source: str,
        items: Sequence[Any],
        weeks: list[int],
        reading: Reading,
        labels: Sequence[tuple[str, ...]],
        edits: dict[int, float],
        reports: dict[int, IllnessReport],
        arrival: float,
    ) -> None:
        seen, places = self._seen, list(zip(weeks, reading.regions, strict=True))
        plain = {
            place: seen.code(Contribution(source, place[0], own_region(place[1]), (ALL,))) for place in set(places)
        }
        codes = [plain[place] for place in places]
        for i in {*reading.findings, *edits, *reports, *(i for i, found in enumerate(labels) if found)}:
            signals = {
                mention.concept for mention in reading.findings.get(i, NO_FINDING).mentions if not mention.negated
            }
            signals.update(labels[i] if labels else (), (ALL,))
            entry = Contribution(
                *seen.entries[codes[i]][:3], tuple(sorted(signals)), edits.get(i, -np.inf), i in reports
            )
            codes[i] = seen.code(entry)

        self._note_times(source, np.array(weeks), np.array([item.time for item in items]), arrival)
        keys = seen.keys(source, [item.id for item in items])
        earlier, added = seen.claim(keys, np.array(codes, np.int32), arrival)
        for entry, count in added:
            self._count(entry, count)
        for i, report in reports.items():
            if earlier[i] < 0:
                self._reports.setdefault(weeks[i], {})[int(keys[i])] = report
        if source == NEWS:
            for i in np.flatnonzero(earlier >= 0).tolist():
                if not seen.entry(int(keys[i])).signals:  # Its import was undone.
                    seen.replace(int(keys[i]), seen.entries[codes[i]], arrival)
                    self._count(seen.entries[codes[i]], 1)
            return
        for i in edits:
            if earlier[i] >= 0:
                self._supersede(int(keys[i]), seen.entries[codes[i]], reports.get(i), arrival)

    def _without_stray_edits(self, posts: Sequence[Post], weeks: list[int]) -> tuple[list[Post], list[int]]:
        """Edits of posts from before a feed began would make a few posts a week look like the usual volume."""
        beside = {post.id for post in posts if not post.only_if_known}
        kept = [i for i, post in enumerate(posts) if post.id in beside or self._seen.find(POST, post.id)[1]]
        return [posts[i] for i in kept], [weeks[i] for i in kept]

    def _supersede(self, key: int, entry: Contribution, report: IllnessReport | None, arrival: float) -> None:
        old = self._seen.entry(key)
        if entry.edited <= old.edited:
            return
        self._seen.replace(key, entry, arrival)
        self._count(old, -1)
        self._count(entry, 1)
        if old.reported:
            self._reports.setdefault(old.week, {})[key] = None
        if report:
            self._reports.setdefault(entry.week, {})[key] = report

    def _note_times(self, source: str, weeks: np.ndarray, times: np.ndarray, arrival: float) -> None:
        order = np.argsort(times)
        for week, newest in dict(zip(weeks[order].tolist(), times[order].tolist(), strict=True)).items():
            if (source, week) not in self._tallies:
                self._seen.open((source, week), arrival)
            tally = self._tallies.setdefault((source, week), Tally(source, week, -np.inf, vocabulary=VOCABULARY))
            if newest > tally.newest:
                self._tally((source, week)).newest = newest

    def _count(self, entry: Contribution, times: int) -> None:
        regions = self._tally(entry[:2]).counts
        counts = regions.setdefault(entry.region, {})
        for signal in entry.signals:
            counts[signal] = counts.get(signal, 0.0) + times
            if not counts[signal]:
                del counts[signal]
        if not counts:
            del regions[entry.region]

    def _tally(self, bucket: Bucket) -> Tally:
        self._tallies.touch(bucket)
        self._unsent.add(bucket)
        return self._tallies[bucket]

    def _report(
        self, post: Post, week: int, region: str | None, finding: Finding, cues: dict[str, float]
    ) -> IllnessReport:
        words = list(filter(None, _WORDS.findall(post.text.casefold())))
        # With the week in it, an author's hash cannot be followed from one week to the next.
        author = self._hash(f"{week} author {post.author}" if post.author else f"{week} post {post.id}")
        short, rank = len(words) <= _SHORT_TEXT_WORDS, crc32(post.id.encode()) >> 8
        return IllnessReport(own_region(region), author, self._hash(" ".join(words)), short, rank, finding.ill, cues)

    def _hash(self, text: str) -> int:
        return int.from_bytes(blake2b(text.encode(), key=self._secret, digest_size=8).digest())
