"""The disease that an article is mainly about."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from weekcast.text.medical.terms import notifiable_diseases
from weekcast.text.news.denials import denied
from weekcast.text.news.roles import WordRole
from weekcast.text.news.sentences import Sentence
from weekcast.text.news.tokens import Token
from weekcast.text.reading import UNEXPLAINED

LEAD_SENTENCES = 3
"""The title and the opening, which say what an article is about."""
EARLY_SENTENCES = 6
"""What comes after these is background."""
_HALF_WEIGHT_CHARS = 200
_NOT_NOTIFIABLE, _IN_PASSING = 0.25, 0.2
_KINDS = {
    "influenza": ("avian influenza",),
    "hepatitis": tuple(f"hepatitis {kind}" for kind in "abcde"),
    "hemorrhagic fever": (
        "ebola", "marburg virus disease", "lassa fever", "crimean-congo hemorrhagic fever", "rift valley fever",
        "yellow fever", "dengue", "hantavirus",
    ),
    "encephalitis": ("japanese encephalitis", "tick-borne encephalitis", "west nile fever", "nipah"),
    "salmonellosis": ("typhoid", "paratyphoid"),
    # An epidemic's counts are of meningitis, and only a few of its cases are tested for the bacterium.
    "meningococcal disease": ("meningitis",),
}  # fmt: skip
"""A name that stands for the best of these, if the article has any of them."""


def main_disease(sentences: Sequence[Sentence], negated: Collection[int], year: int) -> str | None:
    """The one named most and earliest. `negated` holds the offsets of the mentions that the tagger found denied."""
    scores: dict[str, float] = defaultdict(float)
    confirmed = set()
    for sentence in sentences:
        if not sentence.has(WordRole.DISEASE):
            continue
        absent, is_past = denied(sentence), sentence.is_past(year)
        for token in sentence.diseases():
            in_passing = is_past or token.value in absent or token.start in negated
            scores[token.value] += _weight(token) * (_IN_PASSING if in_passing else 1)
            if sentence.has(WordRole.CONFIRMED) and not (
                in_passing or sentence.has(WordRole.NONE, WordRole.RISK, WordRole.MIGHT)
            ):
                confirmed.add(token.value)
    for wide, kinds in _KINDS.items():
        if wide in scores and (named := [kind for kind in kinds if scores.get(kind, 0) > scores[wide] * _IN_PASSING]):
            scores[max(named, key=scores.__getitem__)] += scores.pop(wide)
    best = max(scores, key=scores.__getitem__, default=None)
    is_known = best in notifiable_diseases() and best not in _KINDS
    lead = sentences[:LEAD_SENTENCES]
    if any(sentence.has(WordRole.UNEXPLAINED) for sentence in lead):
        return best if is_known and (best in confirmed or _comes_first(best, lead)) else UNEXPLAINED
    is_illness = any(
        one.has(WordRole.DISEASE, WordRole.ILLNESS, WordRole.CASES) and not one.has(WordRole.DISASTER) for one in lead
    )
    has_no_cause = any(
        one.has(WordRole.CAUSE_UNKNOWN) and not one.has(WordRole.DISASTER) for one in sentences[:EARLY_SENTENCES]
    )
    return UNEXPLAINED if is_illness and has_no_cause and not is_known else best


def _weight(token: Token) -> float:
    return (1 if token.value in notifiable_diseases() else _NOT_NOTIFIABLE) / (1 + token.start / _HALF_WEIGHT_CHARS)


def _comes_first(disease: str | None, lead: Sequence[Sentence]) -> bool:
    """Whether a sentence names it before any speaks of an unexplained illness."""
    first = next(
        one for one in lead if one.has(WordRole.UNEXPLAINED) or disease in [token.value for token in one.tokens]
    )
    return not first.has(WordRole.UNEXPLAINED, WordRole.DENIED)
