"""Tell copies of one story, as news agencies spread them, from stories written apart. It is MinHash (Broder 1997)."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from weekcast.text.medical.keys import combine
from weekcast.text.medical.words import split
from weekcast.text.reading import SKETCH_HASHES

_SALTS = combine(np.arange(1, SKETCH_HASHES + 1), 1)[:, None]
_LEAST_WORDS = 6
"""Several papers may well write the same few words, so a shorter text has no sketch and is never a copy."""
_READ_CHARS = 1_500
"""A paper that shortens a story keeps its opening."""


def sketches(texts: Sequence[str]) -> list[bytes]:
    """Two bytes for each hash. The share on which two texts agree estimates the share of word pairs that they share."""
    words = split([text[:_READ_CHARS] for text in texts])
    pairs = combine(words.before(words.keys), words.keys)
    return [
        combine(_SALTS, pairs[first:stop]).min(axis=1).astype("<u2").tobytes() if stop - first >= _LEAST_WORDS else b""
        for first, stop in pairwise(words.bounds.tolist())
    ]
