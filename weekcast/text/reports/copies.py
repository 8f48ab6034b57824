"""Keys by which near-copies of a post find each other, without either text.

Two posts share a key if they have the same words once at most one is left out of each, or a long run of words in
common. A key hashes most of a text, so it cannot be turned back into words.
"""

from collections.abc import Sequence

import numpy as np

from weekcast.compiled import kernel
from weekcast.text.reports.wording import MENTION, SHORT

_SHORT_WORDS, _LEAST_WORDS = 6, 3
_MOST_WORDS_TO_VARY = 30
"""A longer text keeps a run of words whole wherever one is added."""
_RUN_WORDS, _MOST_RUNS = 9, 6
_MULTIPLIER = np.uint64(0xD6E8FEB86659FD93)
_NEWLINE, _AT, _HASH, _ZERO, _NINE, _MENTION = map(ord, "\n@#09" + MENTION)


def copy_keys(words: Sequence[str], seed: np.uint64) -> np.ndarray:
    """The key of the whole text, and then the others.

    `words` are those of `report_words`, in lower case. Order, handles, hashtags and repeats make no difference.

    A number or a symptom does, in a text of ordinary length: "day 3 of fever" and "day 5 of cough" are two people.

    >>> def shared(*texts):
    ...     first, second = (copy_keys(text.split(), np.uint64(0)) for text in texts)
    ...     return not set(first).isdisjoint(second)
    >>> shared("so ill since the party last night ugh", "wow so ill since the party last night")
    True
    >>> shared("so ill for 3 days since the party", "so ill for 5 days since the party")
    False
    """
    return _keys("\n".join([*words, ""]).encode(), seed)


@kernel
def _keys(text: bytes, seed: np.uint64) -> np.ndarray:
    """From a word a line."""
    words, is_free, count = np.empty(len(text), np.uint64), np.empty(len(text), np.bool_), 0
    word, start, has_letters, concepts = seed, 0, False, np.uint64(0)
    for at in range(len(text)):
        if text[at] != _NEWLINE:
            word = (word ^ np.uint64(text[at])) * _MULTIPLIER
            has_letters = has_letters or not _ZERO <= text[at] <= _NINE
            continue
        word = _mixed(word)
        if text[start] != _AT and text[start] != _HASH and word not in words[:count]:
            words[count], is_free[count] = word, has_letters and text[start] != _MENTION
            concepts += word if text[start] == _MENTION else np.uint64(0)
            count += 1
        word, start, has_letters = seed, at + 1, False

    # A text's words are summed, so that leaving one out is a subtraction.
    free, total = words[:count][is_free[:count]], words[:count].sum()
    keys = [_key(total, count)]
    if count > _LEAST_WORDS and len(free) <= _MOST_WORDS_TO_VARY:
        keys += [_key(total - word, count - 1) for word in free]
    runs = [
        _key(concepts + free[i : i + _RUN_WORDS].sum() + seed, _RUN_WORDS) for i in range(len(free) - _RUN_WORDS + 1)
    ]
    return np.array(keys + sorted(runs)[:_MOST_RUNS])


@kernel
def _key(total: np.uint64, words: int) -> np.uint64:
    """Some bits are dropped, so that two keys do not give away the word by which they differ."""
    return _mixed(total) >> np.uint64(16) << np.uint64(1) | np.uint64(SHORT * (words <= _SHORT_WORDS))


@kernel
def _mixed(value: np.uint64) -> np.uint64:
    value = (value ^ value >> np.uint64(32)) * _MULTIPLIER
    value = (value ^ value >> np.uint64(29)) * _MULTIPLIER
    return value ^ value >> np.uint64(32)
