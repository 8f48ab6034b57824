"""The words of a batch of reports, each with what its spelling and the lists say of it."""

import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from weekcast.compiled import kernel
from weekcast.text.cache import cached_arrays
from weekcast.text.medical import words as medical
from weekcast.text.reading import NO_FINDING, Finding
from weekcast.text.reports.lists import LISTS_FILE, stored_lists, word_number
from weekcast.text.symptoms import vocabulary

# How a word is written. An ODD one has digits, or is too short or too uniform for a name, as a masked handle is.
MENTION, ILL, NUMBER, HANDLE, HASHTAG, CAPITAL, TITLE, OPENS, POSSESSIVE, ODD = (1 << bit for bit in range(10))
# Which lists have it. A KNOWN word is nobody's name, and a SHOWN one may stand in an alert's evidence.
AUTHOR, HOUSEHOLD, OTHER, HAS, AT, KNOWN, EITHER, SHOWN = (1 << bit for bit in range(10, 18))

_PEOPLE_FILE = Path(__file__).with_name("people.toml")
_LANGUAGES = ("en", "es", "pt", "fr", "de", "it", "nl")
"""Any other is read with the English lists, and shows no words."""
_GERMAN = _LANGUAGES.index("de")
_MOST_CHARS = 2_000
_MULTIPLIER = np.uint64(0xD6E8FEB86659FD93)
_SPACED, _HIRAGANA, _KATAKANA, _KANJI, _SYMBOL = range(5)
_ZERO, _NINE, _S = b"09s"


class ReportWords(NamedTuple):
    """The words of all texts, end to end. Links and emoji are left out, and a medical mention is one word."""

    bounds: np.ndarray
    """Text `t` has the words from `bounds[t]` up to `bounds[t + 1]`."""
    keys: np.ndarray
    """Hashes that ignore letter case, accents, a possessive's ending and a handle's mark."""
    marks: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    """In its own text."""
    numbers: np.ndarray
    """The `word_number` of each word that is `SHOWN`."""


def report_words(texts: Sequence[str], findings: Sequence[Finding], languages: Sequence[str]) -> ReportWords:
    words, table = _split(texts, findings), _table()
    listed = np.array([_LANGUAGES.index(one) if one in _LANGUAGES else -1 for one in languages])
    language = listed.repeat(np.diff(words.bounds))
    keys = words.keys + np.maximum(language, 0).astype(np.uint64)
    rows = np.searchsorted(table["keys"], keys) % len(table["keys"])
    marks = np.where(table["keys"][rows] == keys, table["marks"][rows], 0)
    # A capital may mark a name, except in German.
    hiding = np.where(language == _GERMAN, HANDLE | HASHTAG, HANDLE | HASHTAG | CAPITAL)
    marks[(language < 0) | (words.marks & hiding > 0)] &= ~SHOWN
    return words._replace(marks=words.marks | marks, numbers=table["numbers"][rows])


def _split(texts: Sequence[str], findings: Sequence[Finding]) -> ReportWords:
    pieces = medical.split([text[:_MOST_CHARS] for text in texts])
    mentions = [
        (text, one.start, one.end, _concept_key(one.concept), one.concept in finding.ill and not one.negated)
        for text, finding in enumerate(findings)
        for one in finding.mentions
    ]
    return ReportWords(*_joined(*pieces, np.array([*mentions, (len(texts), 0, 0, 0, 0)], np.int64)), np.empty(0))


@cache
def _concept_key(concept: str) -> int:
    return xxh3_64_intdigest(concept.encode()) >> 1


@kernel
def _joined(
    letters: np.ndarray,
    origins: np.ndarray,
    bounds: np.ndarray,
    piece_keys: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    piece_marks: np.ndarray,
    mentions: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Join the pieces of a mention, a hashtag or a word with digits.

    Japanese and Chinese have no spaces: there a run of one kana, or two kanji, is about a word.
    """
    word_bounds, keys = np.zeros_like(bounds), np.empty(len(starts), np.uint64)
    marks, word_starts, word_ends = np.zeros_like(starts), np.empty_like(starts), np.empty_like(starts)
    count = mention = 0
    for text in range(len(bounds) - 1):
        piece, origin = bounds[text], origins[text]
        while piece < bounds[text + 1]:
            first, start, script = piece, starts[piece], _script(letters[starts[piece]])
            while mentions[mention, 0] < text or (
                mentions[mention, 0] == text and origin + mentions[mention, 2] <= start
            ):
                mention += 1
            next_mention = origin + mentions[mention, 1] if mentions[mention, 0] == text else origins[text + 1]
            piece += 1
            if next_mention <= start:
                while piece < bounds[text + 1] and starts[piece] < origin + mentions[mention, 2]:
                    piece += 1
                keys[count], marks[count] = mentions[mention, 3], MENTION | ILL * mentions[mention, 4]
            elif script == _SYMBOL or piece_keys[first] == medical.LINK_KEY:
                continue
            else:
                while piece < bounds[text + 1] and ends[piece - 1] == starts[piece] < next_mention:
                    if _script(letters[starts[piece]]) != script or (script == _KANJI and piece - first == 2):
                        break
                    piece += 1
                is_handle = piece_keys[first] == medical.HANDLE_KEY
                keys[count], marks[count] = _spelled(letters, start + is_handle, ends[piece - 1])
                marks[count] |= HANDLE * is_handle | _written(piece_marks[first])
            word_starts[count], word_ends[count] = start - origin, ends[piece - 1] - origin
            count += 1
        word_bounds[text + 1] = count
    return word_bounds, keys[:count], marks[:count], word_starts[:count], word_ends[:count]


@kernel
def _script(letter: int) -> int:
    if 0x2190 <= letter < 0x2C00 or letter >= 0x1F000:
        return _SYMBOL
    if 0x3040 <= letter < 0x3100:
        return _HIRAGANA if letter < 0x30A0 else _KATAKANA
    return _KANJI if 0x4E00 <= letter < 0xA000 else _SPACED


@kernel
def _spelled(letters: np.ndarray, start: int, end: int) -> tuple[np.uint64, int]:
    """The key of a word, and the marks that its letters give."""
    is_possessive = end - start > 2 and letters[end - 1] == _S and letters[end - 2] == 0
    end -= 2 * is_possessive
    key, digits, repeats = np.uint64(1), 0, 0
    for letter in letters[start:end]:
        key = (key ^ np.uint64(letter)) * _MULTIPLIER if letter else key
        digits += _ZERO <= letter <= _NINE
        repeats += letter == letters[start]
    is_odd = digits > 0 or end - start < 3 or repeats == end - start
    return mixed(key), NUMBER * (digits == end - start) | ODD * is_odd | POSSESSIVE * is_possessive


@kernel
def _written(marks: int) -> int:
    has_capital = marks & medical.CAPITAL > 0
    case = CAPITAL * has_capital | TITLE * (has_capital and not marks & medical.UPPER)
    return case | HASHTAG * (marks & medical.HASHTAG > 0) | OPENS * (marks & medical.STOP > 0)


@kernel
def mixed(value: np.uint64) -> np.uint64:
    value = (value ^ value >> np.uint64(32)) * _MULTIPLIER
    value = (value ^ value >> np.uint64(29)) * _MULTIPLIER
    return value ^ value >> np.uint64(32)


@cache
def _table() -> dict[str, np.ndarray]:
    """The listed words, in the order of their key plus their language's index.

    Of spellings that differ only in accents, the commonest is shown.
    """
    first_persons = " ".join(word for one in _LANGUAGES for word in sorted(vocabulary.vocabulary(one).first_person))
    sources: list[bytes | Path] = [
        LISTS_FILE,
        _PEOPLE_FILE,
        Path(__file__),
        Path(medical.__file__),
        first_persons.encode(),
    ]
    return cached_arrays("report-words", sources, _new_table)


def _new_table() -> dict[str, np.ndarray]:
    rows: dict[int, tuple[int, int]] = {}
    for index, language in enumerate(_LANGUAGES):
        for listed, given, taken in _lists(language):
            words = _split(listed, [NO_FINDING] * len(listed))
            for at in np.flatnonzero(np.diff(words.bounds) == 1).tolist():
                key = (int(words.keys[words.bounds[at]]) + index) % 2**64
                marks, number = rows.get(key, (0, word_number(listed[at])))
                rows[key] = (marks & ~taken | given, number)
    keys = sorted(rows)
    marks, numbers = np.array([rows[key] for key in keys], np.int64).T
    return {"keys": np.array(keys, np.uint64), "marks": marks.copy(), "numbers": numbers.copy()}


def _lists(language: str) -> list[tuple[list[str], int, int]]:
    """Words, the marks that they get, and those of earlier lists that they lose."""
    from babel import Locale

    people = {name: one[language] for name, one in tomllib.loads(_PEOPLE_FILE.read_text("utf-8")).items()}
    lists = {name: words.split() for name, words in (stored_lists()[language] | people).items()}
    locale = Locale(language)
    dates = [name for names in (locale.days, locale.months) for name in names["format"]["wide"].values()]
    return [
        (lists["plain"], KNOWN | SHOWN, 0),
        (lists["either"], EITHER, 0),
        ([*lists["stop"], *lists["no_name"], *dates], KNOWN, SHOWN),
        ([*lists["author"], *sorted(vocabulary.vocabulary(language).first_person)], KNOWN | AUTHOR, SHOWN),
        (lists["household"], KNOWN | HOUSEHOLD, 0),
        (lists["other"], KNOWN | OTHER, SHOWN),
        (lists["has"], KNOWN | HAS, SHOWN),
        (lists["at"], KNOWN | AT, SHOWN),
        (lists["titles"], 0, KNOWN | EITHER),
    ]
