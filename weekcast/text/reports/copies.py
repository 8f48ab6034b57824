"""Keys by which near-copies of a post find each other, without either text.

Two posts share a key if they have the same words once at most one is left out of each, or a long run of words in
common. Order, handles, hashtags and repeats make no difference. A number or a symptom does, in a short text:
"day 3 of fever" and "day 5 of cough" are two people. A key hashes most of a text, so it cannot be turned into words.
"""

import numpy as np

from weekcast.compiled import kernel
from weekcast.text.reports.lists import SHORT
from weekcast.text.reports.words import HANDLE, HASHTAG, MENTION, NUMBER, ReportWords, mixed

_SHORT_WORDS, _LEAST_WORDS = 6, 3
_MOST_WORDS_TO_VARY = 30
"""A longer text keeps most runs of words whole wherever one is added."""
_RUN_WORDS, _MOST_RUNS = 9, 6


def copy_keys(words: ReportWords, seeds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The keys of all texts, each under its own seed, and their bounds. A text's first key is of all its words."""
    return _keys(words.bounds, words.keys, words.marks, seeds)


@kernel
def _keys(bounds: np.ndarray, words: np.ndarray, marks: np.ndarray, seeds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    keys, key_bounds = np.empty(len(words) + len(seeds) * (1 + _MOST_RUNS), np.uint64), np.zeros_like(bounds)
    free, count = np.empty(len(words), np.uint64), 0
    for text, seed in enumerate(seeds):
        # A text's words are summed, so that leaving one out is a subtraction.
        total, concepts, distinct, free_count = np.uint64(0), seed, 0, 0
        for at in range(bounds[text], bounds[text + 1]):
            if marks[at] & (HANDLE | HASHTAG) or _is_repeat(words, marks, bounds[text], at):
                continue
            word = mixed(words[at] ^ seed)
            total, distinct = total + word, distinct + 1
            if marks[at] & MENTION:
                concepts += word
            elif not marks[at] & NUMBER:
                free[free_count] = word
                free_count += 1
        keys[count] = _key(total + seed, distinct)
        count += 1
        for word in free[: free_count * (distinct > _LEAST_WORDS and free_count <= _MOST_WORDS_TO_VARY)]:
            keys[count] = _key(total + seed - word, distinct - 1)
            count += 1
        runs = np.empty(max(free_count - _RUN_WORDS + 1, 0), np.uint64)
        for at in range(len(runs)):
            runs[at] = _key(~concepts + free[at : at + _RUN_WORDS].sum(), _RUN_WORDS)
        for key in np.sort(runs)[:_MOST_RUNS]:
            keys[count] = key
            count += 1
        key_bounds[text + 1] = count
    return keys[:count], key_bounds


@kernel
def _is_repeat(words: np.ndarray, marks: np.ndarray, first: int, at: int) -> bool:
    for earlier in range(first, at):  # noqa: SIM110 - numba compiles no generators.
        if words[earlier] == words[at] and not marks[earlier] & (HANDLE | HASHTAG):
            return True
    return False


@kernel
def _key(total: np.uint64, words: int) -> np.uint64:
    """Some bits are dropped, so that two keys do not give away the word by which they differ."""
    return mixed(total) >> np.uint64(16) << np.uint64(1) | np.uint64(SHORT * (words <= _SHORT_WORDS))
