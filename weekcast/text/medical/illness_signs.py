"""What the two models of illness reports see of each word: its key, its concept if it is in a mention, and its signs.

Signs are bits. The lowest are the word's cues, then come its marks, then those named here.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import xxhash
from numba.cpython.unsafe import numbers

from weekcast.compiled import kernel
from weekcast.text.medical.cues import Cue
from weekcast.text.medical.lexicon import TYPES, Lexicon
from weekcast.text.medical.matching import NOTHING
from weekcast.text.medical.mentions import Analysis
from weekcast.text.medical.words import ADDRESS, CAPITAL, HASHTAG, LINK_KEY, STOP, UPPER

MARKS_SHIFT = len(Cue)
CUES = (1 << MARKS_SHIFT) - 1
OPENS_SENTENCE = STOP << MARKS_SHIFT
_FIRST = MARKS_SHIFT + ADDRESS.bit_length()
LINK, NAME, SYMPTOM, DISEASE, NEGATED, SET_ASIDE, AMBIGUOUS = (1 << bit for bit in range(_FIRST, _FIRST + 7))
ILLNESS = SYMPTOM | DISEASE
MENTION = ILLNESS | NEGATED | SET_ASIDE
_PUNCTUATION = ("?？", "!！", '"“”«»「」', "@", "*", ":", "-–—", "(", ")")
"""Each has a sign, for the word that it follows. A lone @ comes before a place, and brackets make smileys."""
SIGNS = AMBIGUOUS.bit_length() + len(_PUNCTUATION)

_SIGN_OF_CHARACTER = np.zeros(1 << 16, np.uint16)
for _bit, _characters in enumerate(_PUNCTUATION):
    _SIGN_OF_CHARACTER[list(map(ord, _characters))] = 1 << _bit
_PUNCTUATION_SHIFT = AMBIGUOUS.bit_length()
_SYMPTOM_TYPE = TYPES.index("symptom")
_SELF = Cue.SELF.value

leading_zeros: Any = numbers.leading_zeros
trailing_zeros: Any = numbers.trailing_zeros
"""In a kernel, these find the highest and the lowest sign with one instruction."""


class Signed(NamedTuple):
    """The words of a batch's texts, end to end."""

    bounds: np.ndarray
    keys: np.ndarray
    concepts: np.ndarray
    """The key of the concept's name, so that weights outlive changes to the lexicon; 0 outside mentions."""
    signs: np.ndarray


@lru_cache(maxsize=4)
def concept_keys(lexicon: Lexicon) -> np.ndarray:
    """By number, the key of each concept's name."""
    return np.array([xxhash.xxh3_64_intdigest(name.encode()) >> 1 for name, _ in lexicon.concepts], np.int64)


def signed(analysis: Analysis, asserted: np.ndarray) -> Signed:
    """`asserted` says which mentions could be an illness that someone has."""
    words, mentions = analysis.words, analysis.mentions
    kinds = np.where(analysis.types == _SYMPTOM_TYPE, SYMPTOM, DISEASE)
    kinds = np.where(asserted, kinds, np.where(analysis.negated, NEGATED, SET_ASIDE))
    kinds |= (mentions.needs != NOTHING) * AMBIGUOUS
    signs = analysis.cues | mentions.spread(kinds, len(words.keys))
    text_arrays = (words.letters, words.origins, words.bounds)
    _add_signs(*text_arrays, words.keys, words.starts, words.ends, words.marks, _SIGN_OF_CHARACTER, signs)
    concepts = mentions.spread(concept_keys(analysis.lexicon)[mentions.concepts], len(signs))
    return Signed(words.bounds, words.keys, concepts, signs)


@kernel
def _add_signs(
    letters: np.ndarray,
    origins: np.ndarray,
    bounds: np.ndarray,
    keys: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    marks: np.ndarray,
    sign_of_character: np.ndarray,
    signs: np.ndarray,
) -> None:
    for text in range(len(bounds) - 1):
        for word in range(bounds[text], bounds[text + 1]):
            punctuation = 0
            for at in range(ends[word], starts[word + 1] if word + 1 < bounds[text + 1] else origins[text + 1]):
                if letters[at] < len(sign_of_character):
                    punctuation |= sign_of_character[letters[at]]
            capitalised = marks[word] & (CAPITAL | UPPER | STOP | HASHTAG) == CAPITAL and not signs[word] & _SELF
            signs[word] |= np.int64(marks[word]) << MARKS_SHIFT | punctuation << _PUNCTUATION_SHIFT
            signs[word] |= NAME * capitalised | LINK * (keys[word] == LINK_KEY)
