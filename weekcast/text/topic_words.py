"""Split posts into the words of a topic model, as Pruss et al. (2019) prepare them.

Words are lower-cased and not stemmed. Handles, hashtags, links and mail addresses are left out.
"""

import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np

from weekcast.compiled import kernel

MOST_WORDS = 200
"""Only this many words of a text are used, since the sampler's cost per word grows with a document's length."""

_LONGEST_WORD = 40
_TABLE_SIZE = 0x10000
_OTHER, _BLANK, _AT, _HASH, _DOT, _SLASH = map(ord, "! @#./")
_NEWLINE, _LAST_DIGIT, _FIRST_DIGIT, _FIRST_LETTER, _W = map(ord, "\n90aw")
_FNV_OFFSET, _FNV_PRIME = np.uint64(0xCBF29CE484222325), np.uint64(0x100000001B3)
_MARKUP = ("rt", "via", "amp", "gt", "lt", "quot")
# The general-purpose lists would remove these, which matter in posts about health.
_NOT_STOP_WORDS = frozenset(
    "ill case cases test research home work face fire effect causes serious affected "  # noqa: SIM905
    "caso casos trabajo trabajar trabalho trabalhar".split()
)


def split_words(texts: Sequence[str]) -> list[list[str]]:
    """Each text's words: a letter, then one or more letters or digits.

    >>> split_words(["H1N1 en SÃO Paulo: 19 casos @ana #gripe https://t.co/x", ""])
    [['h1n1', 'en', 'são', 'paulo', 'casos'], []]
    """
    return [line.split() for line in _lines(texts).tobytes().decode("utf-16-le").split("\n")[:-1]]


def hash_words(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The words of `split_words` as 64-bit hashes, which is much faster, and the index at which each text's end."""
    return _hash_lines(_lines(texts), len(texts))


def stop_words(language: str, extra: Iterable[str] = ()) -> frozenset[str]:
    """The words to leave out: the `stop-words` package's list, if it has the language, and those in `extra`."""
    from stop_words import safe_get_stop_words

    listed = {word for words in split_words(safe_get_stop_words(language)) for word in words} - _NOT_STOP_WORDS
    return frozenset(listed.union(_MARKUP, *split_words(list(extra))))


def _lines(texts: Sequence[str]) -> np.ndarray:
    composed = [unicodedata.normalize("NFC", text) for text in texts]
    points = np.frombuffer("".join(composed).encode("utf-32-le", "replace"), np.uint32)
    return _keep_words(points, np.cumsum([len(text) for text in composed], dtype=np.int64), _folding())


@cache
def _folding() -> np.ndarray:
    """Letters and their marks in lower case, digits and the signs of links as they are, and the rest by class."""

    def fold(character: str) -> int:
        if character.isalpha() or (unicodedata.category(character) in ("Mn", "Mc") and character < "\ufe00"):
            return ord(character.lower()[0])
        if character in "0123456789@#./":
            return ord(character)
        return _BLANK if character.isspace() else _OTHER

    table = np.array([fold(chr(point)) for point in range(_TABLE_SIZE)], np.uint16)
    table[[ord("＠"), ord("＃")]] = _AT, _HASH
    return table


@kernel
def _keep_words(points: np.ndarray, ends: np.ndarray, folding: np.ndarray) -> np.ndarray:
    """One line per text, of its words with a blank after each."""
    out = np.empty(len(points) + 2 * len(ends), np.uint16)
    size = start = 0
    for end in ends:
        # A chunk is what stands between blanks. Its words are taken back if it turns out to be a tag or a link.
        chunk = word = size
        words = words_before_chunk = 0
        dotted = unwanted = False
        for position in range(start, end + 1):
            point = folding[min(points[position], _TABLE_SIZE - 1)] if position < end else _BLANK
            if point >= _FIRST_LETTER or _FIRST_DIGIT <= point <= _LAST_DIGIT:
                out[size] = point
                size += 1
                continue
            if point == _DOT:
                dotted = True
                unwanted |= size - word == 3 and out[word] == out[word + 1] == out[word + 2] == _W
            unwanted |= point in (_AT, _HASH) or (point == _SLASH and dotted)
            if 2 <= size - word <= _LONGEST_WORD and out[word] >= _FIRST_LETTER and words < MOST_WORDS:
                out[size] = _BLANK
                word = size + 1
                words += 1
            if point == _BLANK:
                if unwanted:
                    word, words = chunk, words_before_chunk
                chunk, words_before_chunk = word, words
                dotted = unwanted = False
            size = word
        out[size] = _NEWLINE
        size += 1
        start = end
    return out[:size]


@kernel
def _hash_lines(lines: np.ndarray, texts: int) -> tuple[np.ndarray, np.ndarray]:
    hashes, ends = np.empty(len(lines) // 3, np.uint64), np.empty(texts, np.int64)
    words = text = 0
    state = _FNV_OFFSET
    for point in lines:
        if point > _BLANK:
            state = (state ^ np.uint64(point)) * _FNV_PRIME
        elif point == _BLANK:
            hashes[words], state = state, _FNV_OFFSET
            words += 1
        else:
            ends[text] = words
            text += 1
    return hashes[:words], ends
