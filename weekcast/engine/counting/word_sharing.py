"""A counter's half of `word_shares`."""

from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b

import numpy as np

from weekcast.compiled import kernel
from weekcast.engine.word_shares import LEAST_AUTHORS, PRIME, number, point


class WordSharer:
    """
    >>> from weekcast.engine.word_shares import common_words
    >>> said = ["salad wedding", "wedding cake", "wedding", "salad wedding", "wedding salad", "salad"]
    >>> common_words([(i, WordSharer(b"key").shares(text.split(), 0, i)) for i, text in enumerate(said)], most=10)
    {'wedding': 5}
    """

    def __init__(self, secret: bytes) -> None:
        self._secret = secret
        self._polynomial = lru_cache(maxsize=16_384)(self._new_polynomial)

    def shares(self, words: Iterable[str], week: int, author: int) -> bytes:
        """In the order of their tags, which hides the order of the words."""
        terms = b"".join(sorted([self._polynomial(word, week) for word in words]))
        return _evaluated(np.frombuffer(terms, np.uint32), point(author)).tobytes() if terms else b""

    def _new_polynomial(self, word: str, week: int) -> bytes:
        """The tag and the terms, from the highest, in 32 bits each."""
        digest = blake2b(f"{week} word {word}".encode(), key=self._secret, digest_size=4 * LEAST_AUTHORS).digest()
        return digest + number(word).to_bytes(4, "little")


@kernel
def _evaluated(terms: np.ndarray, x: int) -> np.ndarray:
    shares = np.empty((len(terms) // (1 + LEAST_AUTHORS), 2), np.uint32)
    for i in range(len(shares)):
        start, value = i * (1 + LEAST_AUTHORS), np.uint64(0)
        for term in terms[start + 1 : start + 1 + LEAST_AUTHORS]:
            value = (value * np.uint64(x) + np.uint64(term)) % np.uint64(PRIME)
        shares[i, 0], shares[i, 1] = terms[start], value
    return shares
