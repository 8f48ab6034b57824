"""A counter's half of `word_shares`."""

from collections.abc import Sequence
from hashlib import blake2b
from itertools import pairwise

import numpy as np

from weekcast.engine.word_shares import LEAST_AUTHORS, PRIME, SHARE, point
from weekcast.text.reports.words import SHOWN, ReportWords

_MOST_WORDS = 8


class WordSharer:
    def __init__(self, secret: bytes) -> None:
        self._secret = secret

    def shares(self, words: ReportWords, weeks: Sequence[int], authors: Sequence[int]) -> list[bytes]:
        """Of each text's first few plain words. They are in the order of their tags, which hides that of the words."""
        at = np.flatnonzero(words.marks & SHOWN)
        owners = np.searchsorted(words.bounds, at, "right") - 1
        is_early = np.arange(len(at)) - np.searchsorted(owners, owners) < _MOST_WORDS
        owners, numbers = owners[is_early], words.numbers[at[is_early]]
        stored = b"".join(map(self._polynomial, np.array(weeks)[owners].tolist(), numbers.tolist()))
        tags, *terms = np.frombuffer(stored, "<u4").reshape(-1, LEAST_AUTHORS).T.astype(np.uint64)
        points, values = np.array(list(map(point, authors)), np.uint64)[owners], np.zeros_like(tags)
        for term in (*terms, numbers.astype(np.uint64)):
            values = (values * points + term) % np.uint64(PRIME)
        packed = np.column_stack([tags, values])[np.lexsort((tags, owners))].astype("<u4").tobytes()
        bounds = (np.searchsorted(owners, np.arange(len(authors) + 1)) * SHARE.size).tolist()
        return [packed[start:end] for start, end in pairwise(bounds)]

    def _polynomial(self, week: int, number: int) -> bytes:
        """The tag and all terms but the constant one, in 32 bits each."""
        return blake2b(b"%d word %d" % (week, number), key=self._secret, digest_size=4 * LEAST_AUTHORS).digest()
