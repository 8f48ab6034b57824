"""All that is kept of a post in which someone may be ill. It follows from that post alone."""

from collections.abc import Mapping, Sequence
from functools import cache
from hashlib import blake2b
from zlib import crc32

import numpy as np

from weekcast.engine.counting.word_sharing import WordSharer
from weekcast.engine.messages import IllnessReport, own_region
from weekcast.schemas.events import Post
from weekcast.schemas.platforms.links import post_link
from weekcast.schemas.settings import Settings
from weekcast.schemas.times import DAY_SECONDS, WEEK_SECONDS
from weekcast.text.reading import NO_FINDING, Reading
from weekcast.text.reports.copies import copy_keys
from weekcast.text.reports.lists import SHORT
from weekcast.text.reports.people import names_of_others
from weekcast.text.reports.words import mixed, report_words

_NAME_BITS = np.uint64(0xFFFFFF)
"""Enough to tell a week's common names apart."""


class ReportMaker:
    """`secret` keys the hashes. With the week in each, none but a link's can be followed from one week to the next."""

    def __init__(self, settings: Settings, secret: bytes) -> None:
        self._shift_seconds, self._alerts = settings.calendar.shift_seconds, settings.alerts
        self._secret, self._sharer = secret, WordSharer(secret)
        self._seed = cache(lambda week: self._hash(f"{week} texts"))

    def make(
        self, posts: Sequence[Post], reading: Reading, cues: Mapping[int, dict[str, float]]
    ) -> dict[int, IllnessReport]:
        """By index, for the few posts that report an illness or have symptom weights."""
        chosen = sorted(cues.keys() | {i for i, finding in reading.findings.items() if finding.ill})
        if not chosen:
            return {}
        texts, findings = [posts[i].text for i in chosen], [reading.findings.get(i, NO_FINDING) for i in chosen]
        weeks, seconds = np.divmod(np.array([posts[i].time for i in chosen]) + self._shift_seconds, WEEK_SECONDS)
        weeks, days = weeks.astype(int).tolist(), (seconds // DAY_SECONDS).astype(int).tolist()
        authors = [self._author(posts[i], week) for i, week in zip(chosen, weeks, strict=True)]
        words = report_words(texts, findings, [reading.langs[i] for i in chosen])
        seeds = np.array(list(map(self._seed, weeks)), np.uint64)
        keys, bounds = copy_keys(words, seeds)
        wholes, packed, edges = keys[bounds[:-1]].tolist(), keys.astype("<u8").tobytes(), (bounds * 8).tolist()
        shares, names = self._sharer.shares(words, weeks, authors), names_of_others(words, texts)
        hashes = np.asarray(mixed(words.keys ^ seeds.repeat(np.diff(words.bounds))) & _NAME_BITS).tolist()
        return {
            i: IllnessReport(
                region=own_region(reading.regions[i]),
                author=authors[n],
                text=wholes[n],
                short=bool(wholes[n] & SHORT),
                rank=_rank(posts[i]),
                ill=findings[n].ill,
                cues=cues.get(i, {}),
                day=days[n],
                lang=reading.langs[i],
                near=packed[edges[n] + 8 : edges[n + 1]],
                words=shares[n],
                names=(own := names[n]) and (_picked(hashes, own[0]), _picked(hashes, own[1])),
                link=self._link(posts[i]) if self._alerts.link_days and findings[n].ill else None,
            )
            for n, i in enumerate(chosen)
        }

    def account(self, author: str) -> int:
        """The same in every week, so that the account's deletion finds its links."""
        return self._hash(f"account {author}")

    def _author(self, post: Post, week: int) -> int:
        return self._hash(f"{week} author {post.author}" if post.author else f"{week} post {post.id}")

    def _link(self, post: Post) -> tuple[str, int] | None:
        link = post_link(post, self._alerts.link_pattern)
        return (link, self.account(post.author or post.id)) if link else None

    def _hash(self, text: str) -> int:
        return int.from_bytes(blake2b(text.encode(), key=self._secret, digest_size=8).digest())


def _rank(post: Post) -> int:
    """This has no key, so it must not be of the id alone: ids can be guessed one after another."""
    return crc32(f"{post.id} {post.time:.3f} {post.text}".encode(errors="surrogatepass")) >> 8


def _picked(values: list[int], indices: list[int]) -> tuple[int, ...]:
    return tuple(map(values.__getitem__, indices))
