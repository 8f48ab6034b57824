"""Whether a post reports that its author, or someone they know, is ill.

Rules set aside the mentions that cannot be an illness and accept the plainest reports. A logistic regression decides
the rest, with a small network where it is unsure. `training/illness_reports.py` trains both.
"""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from weekcast.compiled import kernel
from weekcast.text.medical import illness_network, illness_phrases
from weekcast.text.medical.cues import Cue
from weekcast.text.medical.illness_network import Network
from weekcast.text.medical.illness_signs import concept_keys, signed
from weekcast.text.medical.keys import inlined
from weekcast.text.medical.lexicon import TYPES, Lexicon
from weekcast.text.medical.matching import NOTHING
from weekcast.text.medical.mentions import Analysis
from weekcast.text.medical.terms import DATA, LANGUAGES
from weekcast.text.medical.weights import Weights
from weekcast.text.medical.words import BREAK, CAPITAL, STOP

PHRASES_FILE, NETWORK_FILE = DATA / "illness.npz", DATA / "illness-network.npz"
KINDS = ("lasting condition", "infection", "symptom", "flu", "other language")
"""The kinds of text, each with weights of its own: how often a word is meant in earnest differs widely between them.

A text is about a lasting condition if all its asserted mentions are. Otherwise an English text has the last kind that
fits it. Flu comes apart because the tweets that people have labelled are all about it.
"""
LASTING, INFECTION, SYMPTOM, FLU, OTHER_LANGUAGE = range(len(KINDS))
_THRESHOLDS = np.array([1.25, -0.2, 0.4, -0.4, -0.35])
"""For each kind, in log odds. Cross-validation chose them for F1, with at most 5% of figures of speech passing."""
_SURE = 1.5
"""The network is the slower model, and seldom overturns log odds that are this far from the threshold."""
_NETWORK_SHARE = 0.4

_DRUG_TYPE, _SYMPTOM_TYPE, _ENGLISH = TYPES.index("drug"), TYPES.index("symptom"), LANGUAGES.index("en")
_VAGUE = ("malaise", "pain")
"""Symptoms whose plainest wording is as often a figure of speech: "I'm sick", "I'm in pain"."""
_SELF, _SELF_HAS, _HAS = Cue.SELF.value, Cue.SELF_HAS.value, Cue.HAS.value
_PERIOD, _TESTING, _CAUSE = Cue.PERIOD.value, Cue.TESTING.value, Cue.CAUSE.value
_SUBJECT = (Cue.VACCINE | Cue.TOPIC).value
_DOUBT = (Cue.FEAR | Cue.AFFIRMATION | Cue.VACCINE).value
_PLAIN = (Cue.SELF | Cue.SELF_HAS | Cue.HAS | Cue.NOW | Cue.FILLER).value
_NOT_MEANT = (Cue.LONG_AGO | Cue.THING).value
_JEST = (Cue.JOKE | Cue.THING).value
_PREPOSITION = Cue.PREPOSITION.value
_QUOTES = np.array(list(map(ord, '"“”„«»')))
_NEAR_WORDS, _DOUBTED_WORDS = 5, 3


class Model(NamedTuple):
    phrases: Weights
    network: Network
    lasting: np.ndarray
    """The keys of the concepts that are lasting conditions."""


@cache
def trained_model() -> Model:
    with np.load(PHRASES_FILE, allow_pickle=False) as stored:
        return Model(Weights.load(PHRASES_FILE), Network.load(NETWORK_FILE), stored["lasting"])


def reported(analysis: Analysis) -> np.ndarray:
    """Per mention, whether its text reports it as an illness."""
    owners, illness, of_concepts = analysis.mentions.texts, asserted(analysis), _trained_kinds(analysis.lexicon)
    plain, doubted = judge_by_rules(analysis, illness, of_concepts)
    is_report = plain | (scores(trained_model(), analysis, illness, text_kinds(analysis, illness, of_concepts)) > 0)
    # In "I have a cough, scared of covid" the report is of the cough. Alone, the disease is what the models judged.
    firm = illness & ~doubted
    has_firm = np.bincount(owners, firm, len(is_report)) > 0
    return np.where(has_firm[owners], firm, illness) & is_report[owners]


def scores(model: Model, analysis: Analysis, illness: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """Per text, how far the log odds of a report are above the threshold. `illness` says what is `asserted`."""
    words, thresholds = signed(analysis, illness), _THRESHOLDS[kinds]
    by_phrases = illness_phrases.scores(model.phrases, words, kinds) - thresholds
    unsure = np.abs(by_phrases) < _SURE
    by_network = illness_network.scores(
        model.network, words, analysis.mentions, illness & unsure[analysis.mentions.texts]
    )
    return np.where(unsure, (1 - _NETWORK_SHARE) * by_phrases + _NETWORK_SHARE * (by_network - thresholds), by_phrases)


def asserted(analysis: Analysis) -> np.ndarray:
    """Per mention, whether it could be someone's illness: not a drug, a title, "no flu", "flu shot" or "pre-covid"."""
    marks, cues, mentions = analysis.words.marks, analysis.cues, analysis.mentions
    leading = cues[mentions.firsts] | np.where(marks[mentions.firsts] & BREAK, 0, cues[mentions.firsts - 1])
    # After the batch's last word this reads its first, which opens a sentence.
    following = np.where(marks.take(mentions.stops, mode="wrap") & BREAK, 0, cues.take(mentions.stops, mode="wrap"))
    subject = (leading & _PERIOD | following & _SUBJECT != 0) & (analysis.types != _SYMPTOM_TYPE)
    around = analysis.words.letters[np.stack((mentions.starts - 1, mentions.ends))]
    title = (around[:, :, None] == _QUOTES).any(axis=2).all(axis=0) & (marks[mentions.firsts] & CAPITAL != 0)
    return ~(analysis.negated | subject | title) & (analysis.types != _DRUG_TYPE)


def concept_kinds(lexicon: Lexicon, lasting: np.ndarray) -> np.ndarray:
    """By number, each concept's position in `KINDS`."""
    kinds = np.where(lexicon.index.types == _SYMPTOM_TYPE, SYMPTOM, INFECTION)
    kinds[np.isin(concept_keys(lexicon), lasting)] = LASTING
    kinds[[lexicon.numbers["influenza"], lexicon.numbers["avian influenza"]]] = FLU
    return kinds


@lru_cache(maxsize=4)
def _trained_kinds(lexicon: Lexicon) -> np.ndarray:
    return concept_kinds(lexicon, trained_model().lasting)


def text_kinds(analysis: Analysis, illness: np.ndarray, of_concepts: np.ndarray) -> np.ndarray:
    """Per text, its position in `KINDS`, or -1 if it has no asserted mention."""
    mentions, kinds = analysis.mentions, np.full(len(analysis.languages), -1)
    np.maximum.at(kinds, mentions.texts[illness], of_concepts[mentions.concepts[illness]])
    names_flu = mentions.texts[of_concepts[mentions.concepts] == FLU]
    kinds[names_flu[kinds[names_flu] > LASTING]] = FLU
    return np.where((analysis.languages != _ENGLISH) & (kinds > LASTING), OTHER_LANGUAGE, kinds)


def judge_by_rules(analysis: Analysis, illness: np.ndarray, of_concepts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Per text, whether it has a plain report; and per mention, whether it is a disease that is only suspected."""
    mentions, words = analysis.mentions, analysis.words
    sure = illness & (mentions.needs == NOTHING) & (of_concepts[mentions.concepts] != LASTING)
    for name in _VAGUE:
        sure &= mentions.concepts != analysis.lexicon.numbers[name]
    plain, doubted = np.zeros(len(analysis.positions), np.bool_), np.zeros_like(illness)
    # A text's first word has the mark STOP, as does the one added here after the last: no search leaves its text.
    marks, symptoms = np.append(words.marks, np.int32(STOP)), analysis.types == _SYMPTOM_TYPE
    spans = (mentions.texts, mentions.firsts, mentions.stops)
    _judge(words.bounds, marks, analysis.cues, *spans, symptoms, sure, plain, doubted)
    return plain, doubted


@kernel
def _judge(
    bounds: np.ndarray,
    marks: np.ndarray,
    cues: np.ndarray,
    texts: np.ndarray,
    firsts: np.ndarray,
    stops: np.ndarray,
    symptoms: np.ndarray,
    sure: np.ndarray,
    plain: np.ndarray,
    doubted: np.ndarray,
) -> None:
    jest, jest_text = 0, -1
    for mention, text in enumerate(texts):
        first, stop = firsts[mention], stops[mention]
        if text != jest_text:
            jest, jest_text = 0, text
            for word in range(bounds[text], bounds[text + 1]):
                jest |= cues[word] & _JEST
        if not symptoms[mention]:
            doubted[mention] = _is_doubted(marks, cues, first, stop)
        opening = _plain_opening(marks, cues, first)
        if sure[mention] and not opening & _CAUSE and _is_left_standing(marks, cues, stop):
            # "I have a fever" may go on in any way. Jokes have diseases, so "I have flu" must be a clause of its own.
            if symptoms[mention]:
                plain[text] |= opening & (_SELF | _SELF_HAS) != 0
            else:
                plain[text] |= opening & _SELF_HAS != 0 and marks[stop] & BREAK != 0 and not jest


@inlined
def _plain_opening(marks: np.ndarray, cues: np.ndarray, first: int) -> int:
    """The cues of a clause's words before a mention, or 0 unless all are as plain as "I still have a"."""
    found, word = 0, first
    while not marks[word] & BREAK:
        word -= 1
        if not cues[word] & _PLAIN:
            return 0
        found |= cues[word]
    return found


@inlined
def _is_left_standing(marks: np.ndarray, cues: np.ndarray, stop: int) -> bool:
    """Whether the words after a mention neither put it long ago nor give a cause, as "from laughing" does."""
    for word in range(stop, stop + _NEAR_WORDS):
        if marks[word] & STOP:
            break
        if cues[word] & _NOT_MEANT or (word == stop and cues[word] & _PREPOSITION):
            return False
    return True


@inlined
def _is_doubted(marks: np.ndarray, cues: np.ndarray, first: int, stop: int) -> bool:
    """Whether a disease is as in "covid test", or shortly after a word of fear, hope or vaccination."""
    if not marks[stop] & BREAK and cues[stop] & _TESTING and (marks[first] & STOP or not cues[first - 1] & _HAS):
        return True
    for word in range(first, first - _DOUBTED_WORDS - 1, -1):
        if cues[word] & _DOUBT:
            return True
        if marks[word] & STOP:
            break
    return False
