"""Whether a mention is denied.

After NegEx (Chapman et al. 2001), but a negation reaches a mention only across words known to carry it ("don't *have
a* fever"), not across any five words. So "can't shake this cough" and "no sleep thanks to this cough" are not denials.
"""

import numpy as np

from weekcast.compiled import kernel
from weekcast.text.medical.cues import Cue
from weekcast.text.medical.keys import inlined
from weekcast.text.medical.matching import Spans
from weekcast.text.medical.words import BREAK, COMMA, STOP, Words

_REACH_WORDS = 12
_NEGATION, _AFFIRMATION, _BRIDGE = Cue.NEGATION.value, Cue.AFFIRMATION.value, Cue.BRIDGE.value
_ALTERNATIVE, _NEGATION_AFTER, _COMPARISON = Cue.ALTERNATIVE.value, Cue.NEGATION_AFTER.value, Cue.COMPARISON.value


def find_negated(words: Words, cues: np.ndarray, spans: Spans) -> np.ndarray:
    """Per span, whether it is negated."""
    negated = np.zeros(len(spans.texts), np.bool_)
    # A text's first word has the mark STOP, as does the one added here after the last: no search leaves its text.
    marks = np.append(words.marks, np.int32(STOP))
    _find_negated(marks, cues, spans.spread(1, len(cues)), spans.firsts, spans.stops, negated)
    return negated


@kernel
def _find_negated(
    marks: np.ndarray, cues: np.ndarray, inside: np.ndarray, firsts: np.ndarray, stops: np.ndarray, negated: np.ndarray
) -> None:
    for span in range(len(firsts)):
        following = 0 if marks[stops[span]] & BREAK else cues[stops[span]]
        if following & _NEGATION_AFTER and not following & _NEGATION:
            negated[span] = True
        elif not following & _COMPARISON:
            negated[span] = _follows_negation(marks, cues, inside, firsts[span])


@inlined
def _follows_negation(marks: np.ndarray, cues: np.ndarray, inside: np.ndarray, first: int) -> bool:
    listed = False  # Whether the word just passed was an "or".
    for word in range(first - 1, first - 1 - _REACH_WORDS, -1):
        if marks[word + 1] & STOP:
            return False
        if marks[word + 1] & COMMA and not (inside[word] and _list_has_alternative(marks, cues, inside, word + 1)):
            return False
        if inside[word]:
            # In "no fever I have a cough", a new clause began without punctuation.
            if not (listed or inside[word + 1]):
                return False
        elif cues[word] & _NEGATION:
            return not cues[word] & _AFFIRMATION
        elif not cues[word] & (_BRIDGE | _ALTERNATIVE):
            return False
        listed = cues[word] & _ALTERNATIVE != 0
    return False


@inlined
def _list_has_alternative(marks: np.ndarray, cues: np.ndarray, inside: np.ndarray, first: int) -> bool:
    """Whether mentions run on to an "or": in "no fever, cough or rash" the commas do not end the negation."""
    for word in range(first, first + _REACH_WORDS):
        if marks[word] & STOP:
            return False
        if not inside[word]:
            return cues[word] & _ALTERNATIVE != 0
    return False
