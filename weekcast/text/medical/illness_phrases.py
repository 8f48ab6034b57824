"""The first model of illness reports: logistic regression on a whole text's short phrases and signs.

Most features see a mention only as "an illness", and many see a word only as its role, so that what was learned of one
illness in one language carries over to others. A feature has a weight for each kind of text.
"""

from typing import NamedTuple

import numpy as np

from weekcast.compiled import kernel
from weekcast.text.medical.cues import Cue
from weekcast.text.medical.illness_signs import (
    CUES,
    ILLNESS,
    MENTION,
    OPENS_SENTENCE,
    SIGNS,
    Signed,
    leading_zeros,
    trailing_zeros,
)
from weekcast.text.medical.keys import combine, find, inlined
from weekcast.text.medical.weights import Weights

TEMPLATES = 13
ZONES = 5
_AN_ILLNESS, _ANOTHER_MENTION = 62, 63
"""These stand for the words of a mention, as their key and as their role."""
_ROLES = CUES & ~(Cue.BRIDGE | Cue.ALTERNATIVE | Cue.COMPARISON).value
_FILLER = Cue.FILLER.value
_FAR = 1 << 30
_ASIDE_WEIGHT = 0.5
_LENGTH_PRIOR = 3


class Features(NamedTuple):
    keys: np.ndarray
    """Per word, a key for each template, or 0. The first is that of the word itself."""
    scales: np.ndarray
    """Per word, the value of each of its keys."""
    zones: np.ndarray
    """Per text, the signs found in it, in its sentences about an illness, and in three stretches beside an illness."""


def features(words: Signed) -> Features:
    count = len(words.keys)
    found = Features(
        np.zeros((count, TEMPLATES), np.int64), np.empty(count), np.zeros((len(words.bounds) - 1, ZONES), np.int64)
    )
    _weigh(words.bounds, words.signs, np.empty(count, np.int64), found.scales, found.zones)
    _find_keys(*words, found.keys)
    return found


def scores(weights: Weights, words: Signed, kinds: np.ndarray) -> np.ndarray:
    """Per text, the log odds of a report, by the column of weights that `kinds` names. Minus infinity for -1."""
    totals = np.full(len(kinds), -np.inf)
    _add_up(weights.table, weights.values, weights.constants, words.bounds, *features(words), kinds, totals)
    return totals


@kernel
def _weigh(bounds: np.ndarray, signs: np.ndarray, ahead: np.ndarray, scales: np.ndarray, zones: np.ndarray) -> None:
    for text in range(len(zones)):
        distance = _FAR  # To the next word of an illness in the sentence, and later from the last one.
        for word in range(bounds[text + 1] - 1, bounds[text] - 1, -1):
            ahead[word] = distance = 0 if signs[word] & ILLNESS else distance + 1
            distance = _FAR if signs[word] & OPENS_SENTENCE else distance
        near = 0
        for word in range(bounds[text], bounds[text + 1]):
            distance = 0 if signs[word] & ILLNESS else _FAR if signs[word] & OPENS_SENTENCE else distance + 1
            is_near = min(distance, ahead[word]) < _FAR
            for zone, inside in enumerate((True, is_near, ahead[word] <= 2, ahead[word] <= 5, distance <= 3)):
                zones[text, zone] |= signs[word] * inside
            scales[word] = is_near
            near += is_near
        # The sentences that name an illness are weighed apart from the others, so that chatter cannot drown them.
        aside = bounds[text + 1] - bounds[text] - near
        of_near, of_aside = (near + _LENGTH_PRIOR) ** -0.5, _ASIDE_WEIGHT * (aside + _LENGTH_PRIOR) ** -0.5
        for word in range(bounds[text], bounds[text + 1]):
            scales[word] = of_near if scales[word] else of_aside


@kernel
def _find_keys(
    bounds: np.ndarray, keys: np.ndarray, concepts: np.ndarray, signs: np.ndarray, found: np.ndarray
) -> None:
    for text in range(len(bounds) - 1):
        last_key = last_role = last = second_last = outline = 0
        for word in range(bounds[text], bounds[text + 1]):
            key, sign = keys[word], signs[word]
            masked, role = key, 65 - leading_zeros(sign & _ROLES)
            if sign & MENTION:
                masked = role = _AN_ILLNESS if sign & ILLNESS else _ANOTHER_MENTION
            opens = sign & OPENS_SENTENCE != 0
            if opens:
                last = second_last = outline = 0
            _put(found, word, 0, masked, 0)
            _put(found, word, 1, role, 0)
            _put(found, word, 2, last_key, key)
            _put(found, word, 3, last, masked)
            _put(found, word, 4, combine(second_last, last), masked)
            _put(found, word, 5, last, role)
            _put(found, word, 6, last_role, masked)
            # The outline has the last few roles, a byte each, without fillers and repeats. So "I'm so scared of
            # getting the swine flu" reads: self, fear, preposition, catching, illness.
            if opens or (role != last_role and (sign & MENTION or not sign & _FILLER)):
                outline = outline << 8 | role | opens << 7
                for length in range(2, 5):
                    _put(found, word, 5 + length, outline & (1 << 8 * length) - 1, 0)
            if sign & ILLNESS:
                _put(found, word, 10, key, 0)
                _put(found, word, 11, concepts[word], 0)
                _put(found, word, 12, concepts[word], last_role)
            last_key, last_role, second_last, last = key, role, last, masked


@inlined
def _put(found: np.ndarray, word: int, template: int, first: int, second: int) -> None:
    found[word, template] = combine(combine(first, template), second)


@kernel
def _add_up(
    table: np.ndarray,
    values: np.ndarray,
    constants: np.ndarray,
    bounds: np.ndarray,
    keys: np.ndarray,
    scales: np.ndarray,
    zones: np.ndarray,
    kinds: np.ndarray,
    totals: np.ndarray,
) -> None:
    for text, kind in enumerate(kinds):
        if kind < 0:
            continue
        # In loops of their own, the processor can wait for several fetches at once. The keys give way to their rows.
        rows = keys[bounds[text] : bounds[text + 1]].reshape(-1)
        for feature, key in enumerate(rows):
            rows[feature] = find(table, key) if key else -1
        total = 0.0
        for word in range(bounds[text], bounds[text + 1]):
            of_word = np.float32(0)
            for template in range(TEMPLATES):
                of_word += values[keys[word, template], kind]
            total += scales[word] * of_word
        for zone in range(ZONES):
            signs = zones[text, zone]
            while signs:
                total += constants[zone * SIGNS + trailing_zeros(signs), kind]
                signs &= signs - 1
        totals[text] = total + constants[-1, kind]
