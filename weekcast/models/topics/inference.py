"""The topic proportions of new texts under a trained model.

Sampling would make a post's topics depend on chance, so this makes a fixed number of passes of the sampler's
mean-field form (CVB0) with the topics held fixed. A text's result depends on nothing but the text and its language.
"""

from collections.abc import Callable, Sequence

import numpy as np

from weekcast.compiled import kernel
from weekcast.models.topics.model import TopicModel

WordHasher = Callable[[Sequence[str]], tuple[np.ndarray, np.ndarray]]
"""Given texts, a 64-bit hash of each word, and the index at which each text's words end."""

_PASSES = 4
_MIX = np.uint64(0x9E3779B97F4A7C15)
_EMPTY = -1


class Inference:
    """`labels` names the columns of the results: topics that share a name share a column."""

    def __init__(self, model: TopicModel, hash_words: WordHasher) -> None:
        self.labels = list(dict.fromkeys(model.labels()))
        self._columns = np.array([self.labels.index(label) for label in model.labels()])
        self._hash_words = hash_words
        self._alpha = np.array(model.alpha, np.float32)
        self._languages = {}
        for name, language in model.languages.items():
            smoothed = model.counts(name) + language.beta
            hashes, ends = hash_words(list(language.words))
            single = np.flatnonzero(np.diff(ends, prepend=0) == 1)
            keys = hashes[ends[single] - 1]
            phi = (smoothed / smoothed.sum(axis=0)).astype(np.float32)[single]
            self._languages[name] = keys, _index(keys), phi

    def proportions(self, texts: Sequence[str], languages: Sequence[str]) -> np.ndarray:
        """Texts by labels. A row is zero if the model lacks the text's language or all of its words."""
        result = np.zeros((len(texts), len(self.labels)), np.float32)
        for name, (keys, slots, phi) in self._languages.items():
            if rows := [n for n, language in enumerate(languages) if language == name]:
                hashes, ends = self._hash_words([texts[n] for n in rows])
                _infer(_look_up(hashes, keys, slots), ends, phi, self._alpha, self._columns, np.array(rows), result)
        return result


@kernel
def _slot(key: np.uint64, keys: np.ndarray, slots: np.ndarray) -> int:
    """Where `key` is, or would go, in an open-addressed table of indexes into `keys`."""
    mask = len(slots) - 1
    slot = np.int64((key * _MIX) >> np.uint64(32)) & mask
    while slots[slot] != _EMPTY and keys[slots[slot]] != key:
        slot = (slot + 1) & mask
    return slot  # type: ignore[return-value]


@kernel
def _index(keys: np.ndarray) -> np.ndarray:
    slots = np.full(8 << int(np.log2(len(keys) + 1)), _EMPTY, np.int32)
    for n, key in enumerate(keys):
        slots[_slot(key, keys, slots)] = n
    return slots


@kernel
def _look_up(hashes: np.ndarray, keys: np.ndarray, slots: np.ndarray) -> np.ndarray:
    words = np.empty(len(hashes), np.int32)
    for n, key in enumerate(hashes):
        words[n] = slots[_slot(key, keys, slots)]
    return words


@kernel
def _infer(
    words: np.ndarray,
    ends: np.ndarray,
    phi: np.ndarray,
    alpha: np.ndarray,
    columns: np.ndarray,
    rows: np.ndarray,
    result: np.ndarray,
) -> None:
    topics = len(alpha)
    longest = max(ends[0], np.diff(ends).max() if len(ends) > 1 else 0)
    known, beliefs = np.empty(longest, np.int32), np.empty((longest, topics), np.float32)
    expected = np.empty(topics, np.float32)
    start = 0
    for text, end in enumerate(ends):
        length = 0
        for word in words[start:end]:
            known[length] = word
            length += word != _EMPTY
        start = end
        if length == 0:
            continue
        beliefs[:length] = 0
        expected[:] = 0
        for _ in range(_PASSES):
            for n in range(length):
                belief, likelihood = beliefs[n], phi[known[n]]
                for topic in range(topics):
                    expected[topic] = max(expected[topic] - belief[topic], np.float32(0))
                    belief[topic] = (expected[topic] + alpha[topic]) * likelihood[topic]
                scale = np.float32(1) / belief.sum()
                for topic in range(topics):
                    belief[topic] *= scale
                    expected[topic] += belief[topic]
        total = length + alpha.sum()
        for topic in range(topics):
            result[rows[text], columns[topic]] += (expected[topic] + alpha[topic]) / total
