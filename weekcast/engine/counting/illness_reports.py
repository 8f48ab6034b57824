"""All that is kept of a post in which someone may be ill. It follows from that post alone."""

from collections.abc import Sequence
from functools import cache
from hashlib import blake2b
from zlib import crc32

import numpy as np
from xxhash import xxh3_64_intdigest

from weekcast.engine.counting.word_sharing import WordSharer
from weekcast.engine.messages import IllnessReport, own_region
from weekcast.schemas.events import Post
from weekcast.schemas.platforms.links import post_link
from weekcast.schemas.settings import Settings
from weekcast.schemas.times import DAY_SECONDS
from weekcast.text.reading import Finding
from weekcast.text.reports.copies import copy_keys
from weekcast.text.reports.people import names_of_others
from weekcast.text.reports.wording import SHORT, plain_words, report_words

_MOST_WORDS = 8
_NAME_BITS = 0xFFFFFF
"""Enough to tell a week's common names apart."""


class ReportMaker:
    """`secret` keys the hashes. With the week in each, none but a link's can be followed from one week to the next."""

    def __init__(self, settings: Settings, secret: bytes) -> None:
        self._calendar, self._secret, self._sharer = settings.calendar, secret, WordSharer(secret)
        self._alerts = settings.alerts
        self._start_and_seed = cache(self._new_start_and_seed)

    def make(
        self, post: Post, week: int, region: str | None, language: str, finding: Finding, cues: dict[str, float]
    ) -> IllnessReport:
        author = self._hash(f"{week} author {post.author}" if post.author else f"{week} post {post.id}")
        words, (start, seed) = report_words(post.text, finding.mentions), self._start_and_seed(week)
        keys, names = copy_keys(words.lower, seed), names_of_others(words, finding.ill, language)
        whole = keys.item(0)
        link = post_link(post, self._alerts.link_pattern) if self._alerts.link_days and finding.ill else None
        return IllnessReport(
            region=own_region(region),
            author=author,
            text=whole,
            short=bool(whole & SHORT),
            rank=crc32(post.id.encode()) >> 8,
            ill=finding.ill,
            cues=cues,
            day=int(post.time - start) // DAY_SECONDS,
            lang=language,
            near=keys.tobytes()[keys.itemsize :],
            words=self._sharer.shares(plain_words(words, language)[:_MOST_WORDS], week, author),
            names=names and (_name_hashes(names.written_as_names, seed), _name_hashes(names.possible, seed)),
            link=(link, self.account(post.author or post.id)) if link else None,
        )

    def account(self, author: str) -> int:
        """The same in every week, so that the account's deletion finds its links."""
        return self._hash(f"account {author}")

    def _new_start_and_seed(self, week: int) -> tuple[float, np.uint64]:
        return self._calendar.start(week), np.uint64(self._hash(f"{week} texts"))

    def _hash(self, text: str) -> int:
        return int.from_bytes(blake2b(text.encode(), key=self._secret, digest_size=8).digest())


def _name_hashes(names: Sequence[str], seed: np.uint64) -> tuple[int, ...]:
    return tuple([xxh3_64_intdigest(name.encode(), int(seed)) & _NAME_BITS for name in names])
