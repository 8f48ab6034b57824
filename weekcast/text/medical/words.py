"""Split a batch of texts into words, in one compiled pass.

A word's key ignores case, accents and streeetched letters and, in longer words, spellings that sound alike. Letters
and digits part ("covid19"), as do the words of a #CamelCase hashtag. An emoji or a character of a script written
without spaces is a word by itself, but a run of katakana is one word: there is no plague (ペスト) in Budapest
(ブダペスト). A link or a handle is one opaque word, so nothing is ever found inside it.
"""

import unicodedata
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from weekcast.compiled import kernel
from weekcast.text.cache import cached_arrays
from weekcast.text.medical.keys import combine, inlined

# A word's marks: what comes before it, and how it is written.
STOP, COMMA, HASHTAG, CAPITAL, UPPER, ADDRESS = 1, 2, 4, 8, 16, 32
BREAK = STOP | COMMA
LINK_KEY, HANDLE_KEY = 1, 2
PACKED_LETTERS = 7

_SPACE, _JOINER, _STOP, _COMMA, _ACCENT, _SOLO, _KATAKANA, _DIGIT, _LOWER, _UPPER = range(10)
_KIND_SHIFT = 24
_LETTER = (1 << _KIND_SHIFT) - 1
_CODE_POINTS = 0x20000
_UNSPACED = ("CJK", "HIRAGANA", "THAI", "LAO", "KHMER", "MYANMAR")
_INDIC = range(0x0900, 0x0E00)
"""The vowels of these scripts are marks, and tell words apart as letters do."""
_SAME_LETTERS = dict(zip("ıةىँｰ", "iهيंー", strict=True))
"""Letters that people type for each other."""
_LONG_VOWEL, _VOICED, _HALF_VOICED = map(ord, "ー\u3099\u309a")
_SOUNDS = np.frombuffer(bytes(range(128)).translate(bytes.maketrans(b"ykzv", b"icsb")), np.uint8).astype(np.int64)
_SOUND_ALIKE_LETTERS = 7
_APOSTROPHE, _AT, _COLON, _DOT, _HASH, _SLASH, _C, _F, _H, _P, _S, _T = b"'@:.#/cfhpst"
_WWW = int.from_bytes(b"www")
_DOMAINS = tuple(map(int.from_bytes, b".com .org .net .gov .edu .int .uk .br .social".split()))


class Words(NamedTuple):
    """The words of all texts, end to end. Positions count code points of the texts joined by line feeds."""

    letters: np.ndarray
    """Per position, the character without case or accent; 0 for an accent or an apostrophe inside a word."""
    origins: np.ndarray
    """Per text, its first position."""
    bounds: np.ndarray
    """Text `t` has the words from `bounds[t]` up to `bounds[t + 1]`."""
    keys: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    marks: np.ndarray

    def owners(self) -> np.ndarray:
        """Per word, the index of its text."""
        return np.repeat(np.arange(len(self.bounds) - 1), np.diff(self.bounds))

    def head(self, texts: int) -> "Words":
        """The words of the first texts."""
        per_word = (column[: self.bounds[texts]] for column in (self.keys, self.starts, self.ends, self.marks))
        return Words(self.letters, self.origins[: texts + 1], self.bounds[: texts + 1], *per_word)

    def packed(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """As `pack`, for each stretch of positions."""
        packed = np.empty(len(starts), np.int64)
        _pack_all(self.letters, starts, ends, packed)
        return packed

    def beginnings(self, letters: int) -> np.ndarray:
        return self.packed(self.starts, np.minimum(self.starts + letters, self.ends))

    def before(self, values: np.ndarray) -> np.ndarray:
        """Per word, the value of the word before it in the same text, or 0."""
        shifted = np.concatenate((np.zeros(1, values.dtype), values))
        shifted[self.bounds] = 0
        return shifted[:-1]

    def after(self, values: np.ndarray) -> np.ndarray:
        """Per word, the value of the word after it in the same text, or 0."""
        shifted = np.concatenate((values, np.zeros(1, values.dtype)))
        shifted[self.bounds] = 0
        return shifted[1:]


def split(texts: Sequence[str]) -> Words:
    """
    >>> words = split(["#SoreThroat, don't ask @me"])
    >>> list(zip(words.starts.tolist(), words.ends.tolist()))
    [(1, 5), (5, 11), (13, 18), (19, 22), (23, 26)]
    """
    # The line feeds after the last text let the kernel look a few characters ahead without checking.
    codes = np.frombuffer("\n".join([*texts, "\n\n\n"]).encode("utf-32-le", "surrogatepass"), np.int32)
    origins = np.zeros(len(texts) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)) + 1, out=origins[1:])
    letters, marks = (np.empty(len(codes), np.int32) for _ in range(2))
    keys, starts, ends = (np.empty(len(codes), np.int64) for _ in range(3))
    bounds = np.zeros_like(origins)
    _split(codes, _characters(), np.empty(len(codes), np.uint8), letters, origins, bounds, keys, starts, ends, marks)
    count = bounds[-1]
    return Words(letters, origins, bounds, keys[:count], starts[:count], ends[:count], marks[:count])


@cache
def _characters() -> np.ndarray:
    def build() -> dict[str, np.ndarray]:
        return {"table": np.array([_describe(chr(code)) for code in range(_CODE_POINTS)], np.int32)}

    return cached_arrays("characters", [Path(__file__), unicodedata.unidata_version.encode()], build)["table"]


def _describe(character: str) -> int:
    """The character's kind and its plain form, in one number."""
    character = _SAME_LETTERS.get(character, character)
    category, name = unicodedata.category(character), unicodedata.name(character, "")
    if character in "'’`´ʼ":
        return _JOINER << _KIND_SHIFT | _APOSTROPHE
    if character in "ー_":
        kind = _JOINER
    elif "KATAKANA" in name and category[0] in "LM":
        kind, character = _KATAKANA, unicodedata.normalize("NFKC", character)[0]
    elif category[0] == "M" and ord(character) in _INDIC and "NUKTA" not in name:
        kind = _LOWER
    elif category[0] == "M" or character in "\N{SOFT HYPHEN}\N{ARABIC TATWEEL}":
        return _ACCENT << _KIND_SHIFT
    elif category == "So" or (category[0] == "L" and name.startswith(_UNSPACED)):
        kind = _SOLO
    elif category[0] == "L" or category == "Nd":
        plain = unicodedata.normalize("NFKD", character)[0]
        kind = _DIGIT if category == "Nd" else _UPPER if plain.isupper() else _LOWER
        # A Hangul syllable decomposes into letters, not into a letter and its accents.
        character = character if "가" <= character <= "힣" else plain.casefold()[0]
    elif character in ".!?;:\n…¿¡。！？؟।|":
        kind = _STOP
    elif character in ",()[]—、，،":
        kind = _COMMA
    else:
        kind = _SPACE if character.isspace() else _JOINER
    return kind << _KIND_SHIFT | ord(character)


@kernel
def _split(
    codes: np.ndarray,
    characters: np.ndarray,
    kinds: np.ndarray,
    letters: np.ndarray,
    origins: np.ndarray,
    bounds: np.ndarray,
    keys: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    marks: np.ndarray,
) -> None:
    for at in range(len(codes)):
        code = np.uint32(codes[at])
        described = characters[code] if code < _CODE_POINTS else _SOLO << _KIND_SHIFT | codes[at]
        kinds[at], letters[at] = described >> _KIND_SHIFT, described & _LETTER
    count = 0
    for text in range(len(origins) - 1):
        at, mark = origins[text], STOP
        no_address_until = at
        while at < origins[text + 1]:
            kind, end, key = kinds[at], at + 1, 0
            if kind >= _DIGIT:
                end = _word_end(kinds, letters, at, mark & HASHTAG)
                if kinds[end] != _SPACE and at >= no_address_until:
                    no_address_until, is_link = _address_end(kinds, letters, at)
                    if is_link:
                        end, key = no_address_until, LINK_KEY
            elif letters[at] == _AT and kinds[end] != _SPACE:
                end, key = _name_end(kinds, letters, end), HANDLE_KEY
            elif kind == _KATAKANA:
                end = _katakana_end(kinds, letters, at)
            elif kind != _SOLO:
                if letters[at] == _HASH:
                    mark |= HASHTAG
                elif letters[at] != ord("_"):
                    mark = mark & BREAK | (STOP if kind == _STOP else COMMA if kind == _COMMA else 0)
                at = end
                continue
            if key:
                mark |= ADDRESS
            elif kind == _UPPER:
                mark |= CAPITAL | (UPPER if kinds[at + 1] == _UPPER else 0)
            keys[count] = key or word_key(letters, at, end)
            starts[count], ends[count], marks[count] = at, end, mark
            count += 1
            at, mark = end, mark & HASHTAG
        bounds[text + 1] = count


@inlined
def _word_end(kinds: np.ndarray, letters: np.ndarray, start: int, in_hashtag: int) -> int:
    end = start + 1
    if kinds[start] == _DIGIT:
        while kinds[end] == _DIGIT:
            end += 1
        return end
    while True:
        kind = kinds[end]
        if kind == _UPPER:
            if in_hashtag and (kinds[end - 1] == _LOWER or (kinds[end + 1] == _LOWER and kinds[end + 2] == _LOWER)):
                return end
        elif kind != _LOWER and kind != _ACCENT:
            # One or two letters after an apostrophe end the word (don't, j'ai); more begin the next (l'influenza).
            if letters[end] != _APOSTROPHE or kinds[end + 1] < _LOWER or min(kinds[end + 2], kinds[end + 3]) >= _LOWER:
                return end
            letters[end] = 0
        end += 1


@inlined
def _katakana_end(kinds: np.ndarray, letters: np.ndarray, start: int) -> int:
    end = start + 1
    while kinds[end] == _KATAKANA or letters[end] == _LONG_VOWEL:
        # Half-width text has the voicing mark after its letter. In Unicode the voiced letters follow the plain one.
        if _VOICED <= letters[end] <= _HALF_VOICED:
            letters[end - 1] += letters[end] - _VOICED + 1
            letters[end] = 0
        end += 1
    return end


@inlined
def _name_end(kinds: np.ndarray, letters: np.ndarray, start: int) -> int:
    """The end of a handle, a host name or a mail address."""
    end = start
    while (
        kinds[end] >= _DIGIT
        or kinds[end] == _ACCENT
        or letters[end] == ord("_")
        or (letters[end] in (_DOT, _AT, ord("-")) and kinds[end + 1] >= _DIGIT)
    ):
        end += 1
    return end


@inlined
def _address_end(kinds: np.ndarray, letters: np.ndarray, start: int) -> tuple[int, bool]:
    """How far the name that begins here runs, and whether it is a link or a mail address."""
    end = _name_end(kinds, letters, start)
    last_dot = last_at = -1
    for at in range(start, end):
        last_dot = at if letters[at] == _DOT else last_dot
        last_at = at if letters[at] == _AT else last_at
    if letters[end] == _COLON and letters[end + 1] == _SLASH and letters[end + 2] == _SLASH:
        # In "fever.http://..." the link begins at the last word.
        if last_dot >= 0:
            return last_dot, False
    elif last_dot < 0 or not (
        last_at >= 0
        or (letters[end] == _SLASH and kinds[last_dot + 1] == _LOWER and end - last_dot <= 5)
        or pack(letters, start, min(start + 3, end)) == _WWW
        or pack(letters, last_dot, end) in _DOMAINS
    ):
        return end, False
    if letters[end] in (_COLON, _SLASH):
        while kinds[end] != _SPACE and letters[end] != ord("\n"):
            end += 1
    return end, True


@inlined
def pack(letters: np.ndarray, start: int, end: int) -> int:
    """The last `PACKED_LETTERS` of a stretch, a byte each."""
    packed = 0
    for at in range(start, end):
        if letters[at]:
            packed = (packed << 8 | min(letters[at], 255)) & (1 << 8 * PACKED_LETTERS) - 1
    return packed


@kernel
def _pack_all(letters: np.ndarray, starts: np.ndarray, ends: np.ndarray, packed: np.ndarray) -> None:
    for stretch in range(len(starts)):
        packed[stretch] = pack(letters, starts[stretch], ends[stretch])


@inlined
def word_key(letters: np.ndarray, start: int, end: int) -> int:
    if end - start >= _SOUND_ALIKE_LETTERS and letters[start] > ord("9"):
        key = sounds = previous = 0
        for at in range(start, end):
            letter = letters[at]
            sound = letter if letter >= 128 else _F if letter == _P and letters[at + 1] == _H else _SOUNDS[letter]
            # An h counts only in "ch", "sh" and "th", and a doubled letter only in "cc" ("adicción", "adición").
            if sound and (sound != previous or sound == _C) and (sound != _H or previous in (_C, _S, _T)):
                key, sounds, previous = key * 1_000_003 + sound, sounds + 1, sound
        if sounds >= _SOUND_ALIKE_LETTERS:
            return combine(key, 1)
    key = before_run = previous = run = 0
    for at in range(start, end):
        letter = letters[at]
        if letter == 0:
            continue
        if letter != previous or letter <= ord("9"):
            before_run, previous, run = key, letter, 0
        run += 1
        key = (key if run < 3 else before_run) * 1_000_003 + letter
    return combine(key, 0)
