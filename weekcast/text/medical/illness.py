"""Whether a post reports that its author, or someone close, is ill: logistic regression on words and cues.

Most features see a mention only as "a symptom" or "a disease", and a word only as its cue, so that what was learned
on English tweets about flu carries over to other illnesses and languages. `training/illness_reports.py` trains it.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from weekcast.text.medical.cues import Cue
from weekcast.text.medical.keys import combine
from weekcast.text.medical.lexicon import TYPES
from weekcast.text.medical.mentions import Analysis
from weekcast.text.medical.terms import DATA
from weekcast.text.medical.weights import Weights
from weekcast.text.medical.words import BREAK, LINK_KEY, STOP

WEIGHTS_FILE = DATA / "illness.npz"
_DRUG, _SYMPTOM = TYPES.index("drug"), TYPES.index("symptom")
_MASK = 16
"""Plus a small number, the key that stands for a mention."""
_LINK, _HASHTAG, _A_SYMPTOM, _A_DISEASE, _A_DRUG, _A_NEGATED = (1 << len(Cue) + bit for bit in range(6))
_BITS = np.arange(len(Cue) + 6)
_NOT_HAD = (Cue.VACCINE | Cue.FEAR).value


class Features(NamedTuple):
    keys: np.ndarray
    """A row for each template, with a column for each word."""
    scales: np.ndarray
    """Per text, the value of each of its keys."""
    flags: np.ndarray
    """A row of zeros and ones for each text."""


@cache
def trained_weights() -> Weights:
    return Weights.load(WEIGHTS_FILE)


def reported(analysis: Analysis) -> np.ndarray:
    """Per mention, whether it could be an illness that someone has: not "flu shot", "scared of flu" or "no flu"."""
    words, mentions = analysis.words, analysis.mentions
    joined = np.where(words.marks & BREAK, 0, analysis.cues)
    beside = words.after(joined)[mentions.stops - 1] & Cue.VACCINE.value
    return ~analysis.negated & (analysis.types != _DRUG) & (beside == 0)


def features(analysis: Analysis) -> Features:
    words, mentions = analysis.words, analysis.mentions
    count, texts = len(words.keys), len(analysis.positions)
    illness = reported(analysis)
    mask = mentions.spread(_MASK + np.where(analysis.negated, len(TYPES), analysis.types == _DRUG), count)
    masked = np.where(mask, mask, words.keys)
    last = words.before(masked)
    near_before = words.after(mask) | words.after(words.after(mask)) | words.after(words.after(words.after(mask)))
    templates = [(words.keys, 0), (last, masked), (masked, near_before == _MASK), (words.before(last), masked)]
    keys = np.array([combine(combine(one, number), other) for number, (one, other) in enumerate(templates)])

    cues = np.where(mask, analysis.cues & (Cue.SELF | Cue.SELF_HAS).value, analysis.cues)
    cues |= np.where(words.keys == LINK_KEY, _LINK, 0)
    kinds = np.select(
        [analysis.negated, analysis.types == _DRUG, analysis.types == _SYMPTOM],
        [_A_NEGATED, _A_DRUG, _A_SYMPTOM],
        _A_DISEASE,
    )
    cues[mentions.firsts] |= kinds
    in_sentence = words.marks & STOP == 0
    one_before = words.before(cues) * in_sentence
    two_before = one_before | words.before(one_before) * in_sentence
    four_before = two_before | words.before(words.before(two_before) * in_sentence) * in_sentence
    one_after = words.after(cues * in_sentence)
    two_after = one_after | words.after(one_after * in_sentence)
    firsts, lasts, owners = mentions.firsts[illness], mentions.stops[illness] - 1, mentions.texts[illness]
    zones = np.zeros((texts, 4), np.int64)
    zones[:, 0] = np.bitwise_or.reduceat(cues, words.bounds[:-1])
    np.bitwise_or.at(
        zones[:, 1:],
        owners,
        np.column_stack((two_before[firsts] | cues[firsts], four_before[firsts], two_after[lasts])),
    )
    flags = (zones[:, :, None] >> _BITS & 1).reshape(texts, -1)
    return Features(keys, np.diff(words.bounds) ** -0.5, np.column_stack((flags, np.ones(texts))))


def log_odds(weights: Weights, analysis: Analysis) -> np.ndarray:
    """Per text, that it is an illness report."""
    keys, scales, flags = features(analysis)
    per_word = weights.of(keys).sum(axis=0, dtype=np.float64)
    return np.add.reduceat(per_word, analysis.words.bounds[:-1]) * scales + (flags * weights.constants).sum(axis=1)
