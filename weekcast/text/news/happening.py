"""Whether an article reports that a disease is there now, or only speaks of it."""

from collections.abc import Sequence

from weekcast.text.news.amounts import CASE_ROLES, DEATH_ROLES, Amount
from weekcast.text.news.denials import denied
from weekcast.text.news.disease import EARLY_SENTENCES, LEAD_SENTENCES
from weekcast.text.news.roles import WordRole
from weekcast.text.news.sentences import Sentence
from weekcast.text.places.prose import MAX_CHARACTERS
from weekcast.text.reading import UNEXPLAINED

_MOST_IN_A_SCARE = 5
_EVENT = (*CASE_ROLES, *DEATH_ROLES, WordRole.OUTBREAK, WordRole.CONFIRMED, WordRole.COUNTED_CASES)
_OTHER_SUBJECTS = (WordRole.ANNIVERSARY, WordRole.RESEARCH)


def is_entertainment(sentences: Sequence[Sentence], amounts: Sequence[Amount]) -> bool:
    """Whether its disease is a band's name, or in a film. An outbreak can also stop a concert."""
    lead = sentences[:LEAD_SENTENCES]
    names_band = any(token.value == "anthrax" for one in lead for token in one.diseases())
    if not any(one.has(WordRole.BAND) or (names_band and one.has(WordRole.MUSIC)) for one in lead):
        return False
    is_medical = any(
        one.has(WordRole.OUTBREAK, WordRole.CONFIRMED, WordRole.AUTHORITY) and one.has(*CASE_ROLES) for one in lead
    )
    is_medical = is_medical or any(one.has(WordRole.AUTHORITY) and one.has(WordRole.DISEASE) for one in lead)
    return not (is_medical or any(amount.stated and not amount.of_deaths for amount in amounts))


def is_happening(disease: str, sentences: Sequence[Sentence], amounts: Sequence[Amount], year: int) -> bool:
    """The opening must have no other subject, and an early sentence must state cases, deaths or an outbreak."""
    if any(one.has(WordRole.DRILL) for one in sentences[:2]) or _is_denied(
        disease, sentences[:LEAD_SENTENCES], amounts
    ):
        return False
    # The opening's cases may be of a disease that the lexicon lacks, and one named much later is only background.
    if not any(_names(one, disease) for one in sentences if one.start < MAX_CHARACTERS):
        return False
    early = sentences[:EARLY_SENTENCES]
    if _has_other_subject(sentences, amounts, year) or (disease == UNEXPLAINED and not _is_cluster(early, amounts)):
        return False
    is_subject = False  # Whether the disease has been named so far, or a sentence on.
    for sentence, following in zip(early, [*sentences[1:], sentences[-1]], strict=False):
        is_subject = is_subject or _names(sentence, disease) or _names(following, disease)
        if _tells_of_event(sentence, disease, amounts, year) and (is_subject or sentence.has(WordRole.CASES)):
            return True
    return False


def is_in_animals(sentences: Sequence[Sentence], amounts: Sequence[Amount]) -> bool:
    headline = sentences[0]
    has_people = headline.has(WordRole.PEOPLE, WordRole.SOMEONE) or any(
        amount.stated and amount.number for amount in amounts
    )
    return headline.has(WordRole.ANIMAL) and not has_people


def is_first(sentences: Sequence[Sentence]) -> bool:
    """Whether the opening calls it the first case, or a return."""
    return any(
        one.has(WordRole.RETURNS)
        or (one.has(WordRole.FIRST) and one.has(WordRole.CASE, WordRole.COUNTED_CASES, WordRole.OUTBREAK))
        for one in sentences[:2]
    )


def _has_other_subject(sentences: Sequence[Sentence], amounts: Sequence[Amount], year: int) -> bool:
    headline = sentences[0]
    if _is_announcement(headline):
        return False
    if not headline.has(WordRole.ANNIVERSARY) and any(
        _is_announcement(one) and not one.is_past(year) for one in sentences[1:2]
    ):
        return False
    # "Cholera kills 12" is news whoever the next sentence quotes.
    opening = sentences[: 1 if _counts(headline, amounts) else 2]
    return _is_history(headline, year) or any(one.has(*_OTHER_SUBJECTS) for one in opening)


def _is_cluster(early: Sequence[Sentence], amounts: Sequence[Amount]) -> bool:
    """One person's unexplained death is no outbreak."""
    return any(amount.number > 1 for amount in amounts) or any(
        one.has(WordRole.OUTBREAK, WordRole.PEOPLE) for one in early[:2]
    )


def _names(sentence: Sentence, disease: str) -> bool:
    is_unexplained = disease == UNEXPLAINED and sentence.has(
        WordRole.UNEXPLAINED, WordRole.CAUSE_UNKNOWN, WordRole.ILLNESS
    )
    return is_unexplained or any(token.value == disease for token in sentence.diseases())


def _is_announcement(sentence: Sentence) -> bool:
    """As in "confirms first case", which outweighs a word such as "scientists"."""
    is_new = sentence.has(WordRole.NEW) and not sentence.has(WordRole.RESEARCH)
    is_official = is_new or sentence.has(WordRole.FIRST, WordRole.AUTHORITY)
    return is_official and sentence.has(WordRole.CONFIRMED) and sentence.has(*CASE_ROLES, WordRole.OUTBREAK)


def _is_history(sentence: Sentence, year: int) -> bool:
    return (
        sentence.is_past(year) and not sentence.has(WordRole.NEW, WordRole.RETURNS) and not _is_announcement(sentence)
    )


def _counts(sentence: Sentence, amounts: Sequence[Amount]) -> bool:
    return any(amount.sentence is sentence and amount.number for amount in amounts)


def _is_denied(disease: str, lead: Sequence[Sentence], amounts: Sequence[Amount]) -> bool:
    """A denial in the headline holds. One after it settles a scare or a suspicion, and not an outbreak."""
    if disease == UNEXPLAINED:
        return False
    denials = [bool(denied(one) & {disease, ""}) or _has_no_cases(one, amounts) for one in lead]
    is_sure = any(one.has(WordRole.CONFIRMED) and not denies for one, denies in zip(lead, denials, strict=True))
    is_sure = is_sure or any(amount.number > _MOST_IN_A_SCARE and amount.sentence in lead for amount in amounts)
    is_sure = is_sure or (lead[0].has(*_EVENT) and not lead[0].has(WordRole.SUSPECTED, WordRole.RISK))
    return denials[0] or (any(denials) and not is_sure)


def _has_no_cases(sentence: Sentence, amounts: Sequence[Amount]) -> bool:
    has_none = any(amount.sentence is sentence and not amount.of_deaths for amount in amounts)
    return has_none and not _counts(sentence, amounts)


def _tells_of_event(sentence: Sentence, disease: str, amounts: Sequence[Amount], year: int) -> bool:
    if sentence.has(WordRole.WORLDWIDE) or disease in denied(sentence) or _is_history(sentence, year):
        return False
    is_feared = sentence.has(WordRole.RISK) and not any(one.stated for one in amounts if one.sentence is sentence)
    if _counts(sentence, amounts) and not (is_feared or sentence.has(WordRole.MIGHT)):
        return True
    is_fact = sentence.has(WordRole.CONFIRMED, WordRole.SUSPECTED) or not sentence.has(WordRole.RISK, WordRole.MIGHT)
    is_event = sentence.has(WordRole.OUTBREAK, WordRole.RETURNS, *CASE_ROLES) or (
        sentence.has(*_EVENT) and not sentence.has(WordRole.DISASTER)
    )
    return _names(sentence, disease) and is_fact and is_event and not _has_no_cases(sentence, amounts)
