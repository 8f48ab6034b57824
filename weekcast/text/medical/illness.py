"""Whether a post reports that its author, or someone close, is ill: logistic regression on words and cues.

Most features see a mention only as "an illness", and many see a word only as its cue, so that what was learned
on English tweets about flu carries over to other illnesses and languages. `training/illness_reports.py` trains it.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from weekcast.text.medical.cues import Cue
from weekcast.text.medical.keys import combine, feature_keys
from weekcast.text.medical.lexicon import TYPES
from weekcast.text.medical.mentions import Analysis
from weekcast.text.medical.terms import DATA
from weekcast.text.medical.weights import Weights
from weekcast.text.medical.words import BREAK, LINK_KEY, STOP, Words

WEIGHTS_FILE = DATA / "illness.npz"
_DRUG, _SYMPTOM = TYPES.index("drug"), TYPES.index("symptom")
_ILLNESS, _OTHER_MENTION = 16, 17
"""Keys that stand for the words of a mention."""
_LINK, _A_SYMPTOM, _A_DISEASE, _A_DRUG, _A_NEGATED = (1 << len(Cue) + bit for bit in range(5))
_BITS = len(Cue) + 5
_DOUBT = (Cue.FEAR | Cue.AFFIRMATION | Cue.VACCINE).value
_GRAMMAR = (Cue.BRIDGE | Cue.ALTERNATIVE | Cue.COMPARISON).value
_NEAR_WORDS = 4


class Features(NamedTuple):
    keys: np.ndarray
    """A row for each template, with a column for each word. The first row has the words outside mentions."""
    scales: np.ndarray
    """Per text, the value of each of its keys."""
    flags: np.ndarray
    """A row of zeros and ones for each text. The last is always 1."""


@cache
def trained_weights() -> Weights:
    return Weights.load(WEIGHTS_FILE)


def asserted(analysis: Analysis) -> np.ndarray:
    """Per mention, whether it could be an illness that someone has: not a drug, "no flu" or "flu shot"."""
    words = analysis.words
    following = words.after(np.where(words.marks & BREAK, 0, analysis.cues))[analysis.mentions.stops - 1]
    vaccine = (analysis.types != _SYMPTOM) & (following & Cue.VACCINE.value != 0)
    return ~analysis.negated & (analysis.types != _DRUG) & ~vaccine


def reported(weights: Weights, analysis: Analysis) -> np.ndarray:
    """Per mention, whether its text reports it as an illness."""
    keys, scales, flags = features(analysis)
    per_word = weights.of(keys).sum(axis=0, dtype=np.float64)
    scores = np.add.reduceat(per_word, analysis.words.bounds[:-1]) * scales + (flags * weights.constants).sum(axis=1)
    owners, illness = analysis.mentions.texts, asserted(analysis)
    # In "I have a cough, scared of covid" the report is of the cough. Alone, the disease is what the model judged.
    firm = illness & ~_doubted(analysis)
    has_firm = np.bincount(owners, firm, len(scores)) > 0
    return np.where(has_firm[owners], firm, illness) & (scores > 0)[owners]


def _doubted(analysis: Analysis) -> np.ndarray:
    """Per mention, whether it is a disease that comes shortly after a word of fear, hope or vaccination."""
    _, behind = _distances(analysis.words, analysis.cues & _DOUBT != 0)
    return (analysis.types != _SYMPTOM) & (behind[analysis.mentions.firsts] <= 3)


def features(analysis: Analysis) -> Features:
    words, mentions, illness = analysis.words, analysis.mentions, asserted(analysis)
    mask = mentions.spread(np.where(illness, _ILLNESS, _OTHER_MENTION), len(words.keys))
    masked = np.where(mask, mask, words.keys)
    ahead, behind = _distances(words, mask == _ILLNESS)
    last = words.before(masked) * (words.marks & STOP == 0)
    next_starts = words.after(words.starts)
    punctuation_ends = np.minimum(words.ends + 3, np.where(next_starts, next_starts, words.origins[1:][words.owners()]))
    none = np.zeros_like(masked)
    outline = _outline(words, analysis.cues, mask)
    templates = [
        (masked, none),
        (words.keys, none),
        (words.before(words.keys), words.keys),
        (last, masked),
        (combine(words.before(last), last), masked),
        (masked, np.where(ahead <= _NEAR_WORDS, 1, np.where(behind <= _NEAR_WORDS, 2, 0))),
        (np.where(mask, mask, words.beginnings(4)), none),
        *((outline & (1 << 8 * length) - 1, none) for length in (2, 3, 4)),
        (words.packed(words.ends, punctuation_ends), none),
    ]

    cues = analysis.cues | (words.keys == LINK_KEY) * _LINK
    kinds = [analysis.negated, analysis.types == _DRUG, analysis.types == _SYMPTOM]
    cues[mentions.firsts] |= np.select(kinds, [_A_NEGATED, _A_DRUG, _A_SYMPTOM], _A_DISEASE)
    zones = (True, ahead <= 2, ahead <= _NEAR_WORDS + 1, behind <= 3)
    present = np.column_stack([np.bitwise_or.reduceat(cues * zone, words.bounds[:-1]) for zone in zones])
    # The labelled tweets were picked by keywords about flu. A second copy of the flags, for texts about flu only, takes
    # up what is peculiar to them.
    flu = np.isin(mentions.concepts, [analysis.lexicon.numbers[name] for name in ("influenza", "avian influenza")])
    about_flu = np.bincount(mentions.texts, flu, len(present))[:, None] > 0
    bits = np.unpackbits(present.astype("<i8")[:, :, None].view(np.uint8), axis=2, count=_BITS, bitorder="little")
    shared = np.column_stack((bits.reshape(len(present), -1), np.ones(len(present), np.uint8)))
    flags = np.column_stack((shared * about_flu, shared))
    return Features(feature_keys(templates), np.diff(words.bounds) ** -0.5, flags)


def _outline(words: Words, cues: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Per word, the main cues of the last few words, a byte each, without fillers and repeats; 0 for those.

    So "I'm so scared of getting the swine flu" reads: self, fear, preposition, catching, illness.
    """
    roles = np.where(mask, mask + len(Cue), np.frexp(cues & ~_GRAMMAR)[1] + 1)
    opens = words.marks & STOP != 0
    kept = np.flatnonzero(opens | ((cues & Cue.FILLER.value == 0) | (mask != 0)) & (roles != words.before(roles)))
    outline = roles[kept] | opens[kept] << 7
    for _ in range(3):
        outline = outline & 0xFF | np.roll(outline, 1) * ~opens[kept] << 8
    spread = np.zeros_like(cues)
    spread[kept] = outline
    return spread


def _distances(words: Words, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Per word, how far ahead and how far behind the nearest chosen word of its sentence is; very far if none is."""
    far = 1 << 20
    places = np.arange(len(chosen)) + far * np.cumsum(words.marks & STOP)
    ahead = np.minimum.accumulate(np.where(chosen, places, far * far * far)[::-1])[::-1]
    return ahead - places, places - np.maximum.accumulate(np.where(chosen, places, -far))
