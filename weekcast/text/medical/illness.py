"""Whether a post reports that its author, or someone close, is ill: logistic regression on words and cues.

Most features see a mention only as "an illness", and many see a word only as its cue, so that what was learned
on English tweets about flu carries over to other illnesses and languages. `training/illness_reports.py` trains it.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from weekcast.text.medical.cues import Cue
from weekcast.text.medical.keys import combine, feature_keys
from weekcast.text.medical.lexicon import TYPES
from weekcast.text.medical.matching import NOTHING
from weekcast.text.medical.mentions import Analysis
from weekcast.text.medical.terms import DATA, LANGUAGES
from weekcast.text.medical.weights import Weights
from weekcast.text.medical.words import BREAK, CAPITAL, HASHTAG, LINK_KEY, STOP, UPPER, Words

WEIGHTS_FILE = DATA / "illness.npz"
_DRUG, _SYMPTOM = TYPES.index("drug"), TYPES.index("symptom")
_ILLNESS, _OTHER_MENTION = 16, 17
"""Keys that stand for the words of a mention."""
_BITS = len(Cue) + 8
_LINK, _A_NAME, _A_SYMPTOM, _A_DISEASE, _A_DRUG, _A_NEGATED, _A_HASHTAG, _AMBIGUOUS = (
    1 << bit for bit in range(len(Cue), _BITS)
)
_SELF, _SELF_HAS = Cue.SELF.value, Cue.SELF_HAS.value
_DOUBT = (Cue.FEAR | Cue.AFFIRMATION | Cue.VACCINE).value
_GRAMMAR = (Cue.BRIDGE | Cue.ALTERNATIVE | Cue.COMPARISON).value
_PLAIN = (Cue.SELF | Cue.SELF_HAS | Cue.HAS | Cue.NOW | Cue.FILLER).value
_THRESHOLD = -0.4
"""In log odds. F1 on the labelled tweets is highest where the probability is about half the best F1."""
_BARE_DISEASE_THRESHOLD = 0.5
"""Few of the real posts that name a disease and no symptom are reports, far fewer than of the examples."""
_NEAR_WORDS = 5
_FAR = 1 << 20
_ASIDE_WEIGHT = 0.5
_LENGTH_PRIOR = 3


class Features(NamedTuple):
    keys: np.ndarray
    """A row for each template, with a column for each word. The first row has the words outside mentions."""
    scales: np.ndarray
    """Per word, the value of each of its keys."""
    flags: np.ndarray
    """A row of zeros and ones for each text. The last is always 1."""


@cache
def trained_weights() -> Weights:
    return Weights.load(WEIGHTS_FILE)


def asserted(analysis: Analysis) -> np.ndarray:
    """Per mention, whether it could be an illness that someone has: not a drug, "no flu", "flu shot" or "pre-covid"."""
    words, firsts = analysis.words, analysis.mentions.firsts
    leading = analysis.cues[firsts] | np.where(words.marks[firsts] & BREAK, 0, analysis.cues[firsts - 1])
    subject = (leading & Cue.PERIOD.value != 0) | _followed_by(analysis, Cue.VACCINE | Cue.TOPIC)
    return ~analysis.negated & (analysis.types != _DRUG) & ~(subject & (analysis.types != _SYMPTOM))


def reported(weights: Weights, analysis: Analysis) -> np.ndarray:
    """Per mention, whether its text reports it as an illness."""
    owners, illness = analysis.mentions.texts, asserted(analysis)
    keys, scales, flags = features(analysis, illness)
    per_word = weights.totals(keys) * scales[:, None]
    both = np.add.reduceat(per_word, analysis.words.bounds[:-1]) + flags @ weights.constants
    scores = np.where(about_flu(analysis), *both.T)
    is_report = (scores > thresholds(analysis, illness)) | plain_reports(analysis, illness)
    # In "I have a cough, scared of covid" the report is of the cough. Alone, the disease is what the model judged.
    firm = illness & ~_doubted(analysis)
    has_firm = np.bincount(owners, firm, len(scores)) > 0
    return np.where(has_firm[owners], firm, illness) & is_report[owners]


def thresholds(analysis: Analysis, illness: np.ndarray) -> np.ndarray:
    """Per text, the score above which it is a report."""
    symptoms = illness & (analysis.types == _SYMPTOM) & (analysis.mentions.needs == NOTHING)
    has_symptom = np.bincount(analysis.mentions.texts, symptoms, len(analysis.positions)) > 0
    return np.where(has_symptom | about_flu(analysis), _THRESHOLD, _BARE_DISEASE_THRESHOLD)


def about_flu(analysis: Analysis) -> np.ndarray:
    """Per text, whether it is in English and names flu, as the labelled tweets do.

    Each feature has one weight for these texts and one for all others, which what is peculiar to the tweets sways less.
    """
    concepts, numbers = analysis.mentions.concepts, analysis.lexicon.numbers
    flu = (concepts == numbers["influenza"]) | (concepts == numbers["avian influenza"])
    named = np.bincount(analysis.mentions.texts, flu, len(analysis.languages)) > 0
    return named & (analysis.languages == LANGUAGES.index("en"))


def _followed_by(analysis: Analysis, cues: Cue) -> np.ndarray:
    """Per mention, whether the next word of its clause has one of the cues."""
    following = analysis.words.after(np.where(analysis.words.marks & BREAK, 0, analysis.cues))
    return following[analysis.mentions.stops - 1] & cues.value != 0


def plain_reports(analysis: Analysis, illness: np.ndarray) -> np.ndarray:
    """Per text, whether a clause opens like "I have a fever" or "my throat hurts", or is just "I have flu".

    No other words can outweigh that, unless they put it long ago.
    """
    words, cues, mentions = analysis.words, analysis.cues, analysis.mentions
    opens = words.marks & BREAK != 0
    starts = np.flatnonzero(opens)[opens.cumsum()[mentions.firsts] - 1]

    def leads(chosen: np.ndarray) -> np.ndarray:
        before = chosen.cumsum() - chosen
        return before[mentions.firsts] > before[starts]

    ends_clause = np.append(opens, True)[mentions.stops]
    symptom = (analysis.types == _SYMPTOM) & leads(cues & (_SELF | _SELF_HAS) != 0)
    disease = ends_clause & leads(cues & _SELF_HAS != 0)
    past = np.minimum(*_distances(words, cues & Cue.LONG_AGO.value != 0))[mentions.stops - 1] <= _NEAR_WORDS
    plain = illness & (symptom | disease) & (mentions.needs == NOTHING) & ~leads(cues & _PLAIN == 0) & ~past
    return np.bincount(mentions.texts, plain, len(analysis.positions)) > 0


def _doubted(analysis: Analysis) -> np.ndarray:
    """Per mention, whether it is a disease in "covid test", or shortly after a word of fear, hope or vaccination."""
    _, behind = _distances(analysis.words, analysis.cues & _DOUBT != 0)
    firsts = analysis.mentions.firsts
    positive = analysis.words.before(analysis.cues)[firsts] & Cue.HAS.value != 0
    return (analysis.types != _SYMPTOM) & (_followed_by(analysis, Cue.TESTING) & ~positive | (behind[firsts] <= 3))


def features(analysis: Analysis, illness: np.ndarray) -> Features:
    """`illness` says which mentions are `asserted`."""
    words, mentions = analysis.words, analysis.mentions
    mask = mentions.spread(np.where(illness, _ILLNESS, _OTHER_MENTION), len(words.keys))
    masked = np.where(mask, mask, words.keys)
    roles = np.where(mask, mask + len(Cue), np.frexp(analysis.cues & ~_GRAMMAR)[1] + 1)
    ahead, behind = _distances(words, mask == _ILLNESS)
    last = words.before(masked) * (words.marks & STOP == 0)
    owners, next_starts = words.owners(), words.after(words.starts)
    punctuation_ends = np.minimum(words.ends + 3, np.where(next_starts, next_starts, words.origins[1:][owners]))
    none = np.zeros_like(masked)
    outline = _outline(words, analysis.cues, mask, roles)
    templates = [
        (masked, none),
        (roles, none),
        (words.before(words.keys), words.keys),
        (last, masked),
        (combine(words.before(last), last), masked),
        (last, roles),
        (words.before(roles), masked),
        *((outline & (1 << 8 * length) - 1, none) for length in (2, 3, 4)),
        (words.packed(words.ends, punctuation_ends), none),
    ]
    # The sentences that name an illness are weighed apart from the others, so that chatter cannot drown them.
    aside = np.minimum(ahead, behind) > _FAR // 2
    parts = 2 * owners + aside
    scales = np.where(aside, _ASIDE_WEIGHT, 1) * (np.bincount(parts)[parts] + _LENGTH_PRIOR) ** -0.5
    zones = (True, ~aside, ahead <= 2, ahead <= _NEAR_WORDS, behind <= 3)
    return Features(feature_keys(templates), scales, _flags(analysis, zones))


def _flags(analysis: Analysis, zones: Sequence[np.ndarray | bool]) -> np.ndarray:
    """Per text, which cues and kinds of word occur in each zone."""
    words, mentions = analysis.words, analysis.mentions
    capitalised = words.marks & (CAPITAL | UPPER | STOP | HASHTAG) == CAPITAL
    cues = analysis.cues | (words.keys == LINK_KEY) * _LINK | (capitalised & (analysis.cues & _SELF == 0)) * _A_NAME
    in_hashtag = words.marks[mentions.firsts] & HASHTAG != 0
    kinds = [
        analysis.negated,
        analysis.types == _DRUG,
        mentions.needs != NOTHING,
        analysis.types == _SYMPTOM,
        in_hashtag,
    ]
    cues[mentions.firsts] |= np.select(kinds, [_A_NEGATED, _A_DRUG, _AMBIGUOUS, _A_SYMPTOM, _A_HASHTAG], _A_DISEASE)
    present = np.column_stack([np.bitwise_or.reduceat(cues * zone, words.bounds[:-1]) for zone in zones])
    bits = np.unpackbits(present.astype("<i8")[:, :, None].view(np.uint8), axis=2, count=_BITS, bitorder="little")
    return np.column_stack((bits.reshape(len(present), -1), np.ones(len(present), np.uint8)))


def _outline(words: Words, cues: np.ndarray, mask: np.ndarray, roles: np.ndarray) -> np.ndarray:
    """Per word, the main cues of the last few words, a byte each, without fillers and repeats; 0 for those.

    So "I'm so scared of getting the swine flu" reads: self, fear, preposition, catching, illness.
    """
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
    places = np.arange(len(chosen)) + _FAR * np.cumsum(words.marks & STOP)
    ahead = np.minimum.accumulate(np.where(chosen, places, _FAR**3)[::-1])[::-1]
    return ahead - places, places - np.maximum.accumulate(np.where(chosen, places, -_FAR))
