"""The roles that words play around a mention, from `data/cues.toml`."""

from enum import IntFlag, auto
from functools import cache
from pathlib import Path

import numpy as np

from weekcast.compiled import kernel
from weekcast.text.cache import cached_arrays
from weekcast.text.medical.keys import find, key_table
from weekcast.text.medical.phrases import OTHER_LANGUAGE, extend, language_numbers, phrase_keys
from weekcast.text.medical.terms import DATA, by_language, read_list
from weekcast.text.medical.words import Words, split


class Cue(IntFlag):
    """Of a word's cues, the last in this order is its main one."""

    BRIDGE = auto()
    ALTERNATIVE = auto()
    COMPARISON = auto()
    NEGATION_AFTER = auto()
    AFFIRMATION = auto()
    SELF_HAS = auto()
    PERIOD = auto()
    TOPIC = auto()
    LONG_AGO = auto()
    JOKE = auto()
    THING = auto()
    CAUSE = auto()
    FAME = auto()
    WELL_WISHING = auto()
    ADVICE = auto()
    NOW = auto()
    NEWS = auto()
    SUFFERING = auto()
    TESTING = auto()
    OTHER_PEOPLE = auto()
    CONDITION = auto()
    GUESS = auto()
    KIN = auto()
    RECOVERY = auto()
    HAS = auto()
    SELF = auto()
    NEGATION = auto()
    BE = auto()
    PREPOSITION = auto()
    CATCH = auto()
    CATCHING = auto()
    FEAR = auto()
    VACCINE = auto()
    FILLER = auto()


_SHORTEST_UNIVERSAL = 5


def find_cues(words: Words, languages: np.ndarray) -> np.ndarray:
    """Per word, the cues of every phrase that it is part of."""
    cues = np.zeros(len(words.keys), np.int64)
    _find_cues(*_index(), words.bounds, words.keys, words.marks, languages, cues)
    return cues


@cache
def _index() -> tuple[np.ndarray, np.ndarray]:
    arrays = cached_arrays("cues", [DATA / "cues.toml", *sorted(Path(__file__).parent.glob("*.py"))], _build_index)
    return arrays["table"], arrays["roles"]


def _build_index() -> dict[str, np.ndarray]:
    listed = [
        (Cue[name.upper()], language, text)
        for name, entry in read_list("cues").items()
        for language, text, _ in by_language(entry)
    ]
    keys, beginnings = phrase_keys(split([text for _, _, text in listed]))
    distinct = np.unique(beginnings)
    roles = np.zeros((len(distinct), OTHER_LANGUAGE + 1), np.int64)
    numbers = language_numbers([language for _, language, _ in listed])
    for row, number, (cue, _, text) in zip(np.searchsorted(distinct, keys), numbers, listed, strict=True):
        # Short words differ between languages ("no" is Portuguese for "in the"). Longer ones count in any, since the
        # language of a short post is often mistaken.
        roles[row, slice(None) if len(text) >= _SHORTEST_UNIVERSAL else [number, OTHER_LANGUAGE]] |= cue.value
    return {"table": key_table(distinct), "roles": roles}


@kernel
def _find_cues(
    table: np.ndarray,
    roles: np.ndarray,
    bounds: np.ndarray,
    keys: np.ndarray,
    marks: np.ndarray,
    languages: np.ndarray,
    cues: np.ndarray,
) -> None:
    for text in range(len(languages)):
        for first in range(bounds[text], bounds[text + 1]):
            key, stop = keys[first], first + 1
            row = find(table, key)
            while row >= 0:
                for word in range(first, stop):
                    cues[word] |= roles[row, languages[text]]
                if stop == bounds[text + 1]:
                    break
                key, stop = extend(key, keys[stop], marks[stop]), stop + 1
                row = find(table, key)
