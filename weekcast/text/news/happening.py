"""Whether an article reports that a disease is there now, or only speaks of it."""

from collections.abc import Sequence

from weekcast.text.news.amounts import CASE_ROLES, DEATH_ROLES, Amount
from weekcast.text.news.denials import denied
from weekcast.text.news.disease import EARLY_SENTENCES, LEAD_SENTENCES
from weekcast.text.news.roles import NumberRole
from weekcast.text.news.sentences import Sentence
from weekcast.text.places.prose import MAX_CHARACTERS
from weekcast.text.reading import UNEXPLAINED

_MOST_IN_A_SCARE = 5
_EVENT = (*CASE_ROLES, *DEATH_ROLES, NumberRole.OUTBREAK, NumberRole.CONFIRMED, NumberRole.COUNTED_CASES)
_OTHER_SUBJECTS = (NumberRole.ANNIVERSARY, NumberRole.RESEARCH)


def is_entertainment(sentences: Sequence[Sentence], amounts: Sequence[Amount]) -> bool:
    """Whether its disease is a band's name, or in a film. An outbreak can also stop a concert."""
    lead = sentences[:LEAD_SENTENCES]
    names_band = any(token.value == "anthrax" for one in lead for token in one.diseases())
    if not any(one.has(NumberRole.BAND) or (names_band and one.has(NumberRole.MUSIC)) for one in lead):
        return False
    is_medical = any(
        one.has(NumberRole.OUTBREAK, NumberRole.CONFIRMED, NumberRole.AUTHORITY) and one.has(*CASE_ROLES)
        for one in lead
    )
    is_medical = is_medical or any(one.has(NumberRole.AUTHORITY) and one.has(NumberRole.DISEASE) for one in lead)
    return not (is_medical or any(amount.stated and not amount.of_deaths for amount in amounts))


def is_happening(disease: str, sentences: Sequence[Sentence], amounts: Sequence[Amount], year: int) -> bool:
    """The opening must have no other subject, and an early sentence must state cases, deaths or an outbreak."""
    if any(one.has(NumberRole.DRILL) for one in sentences[:2]) or _is_denied(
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
        if _tells_of_event(sentence, disease, amounts, year) and (is_subject or sentence.has(NumberRole.CASES)):
            return True
    return False


def is_in_animals(sentences: Sequence[Sentence], amounts: Sequence[Amount]) -> bool:
    headline = sentences[0]
    has_people = headline.has(NumberRole.PEOPLE, NumberRole.SOMEONE) or any(
        amount.stated and amount.number for amount in amounts
    )
    return headline.has(NumberRole.ANIMAL) and not has_people


def is_first(sentences: Sequence[Sentence]) -> bool:
    """Whether the opening calls it the first case, or a return."""
    return any(
        one.has(NumberRole.RETURNS)
        or (one.has(NumberRole.FIRST) and one.has(NumberRole.CASE, NumberRole.COUNTED_CASES, NumberRole.OUTBREAK))
        for one in sentences[:2]
    )


def _has_other_subject(sentences: Sequence[Sentence], amounts: Sequence[Amount], year: int) -> bool:
    headline = sentences[0]
    if _is_announcement(headline):
        return False
    if not headline.has(NumberRole.ANNIVERSARY) and any(
        _is_announcement(one) and not one.is_past(year) for one in sentences[1:2]
    ):
        return False
    # "Cholera kills 12" is news whoever the next sentence quotes.
    opening = sentences[: 1 if _counts(headline, amounts) else 2]
    return _is_history(headline, year) or any(one.has(*_OTHER_SUBJECTS) for one in opening)


def _is_cluster(early: Sequence[Sentence], amounts: Sequence[Amount]) -> bool:
    """One person's unexplained death is no outbreak."""
    return any(amount.number > 1 for amount in amounts) or any(
        one.has(NumberRole.OUTBREAK, NumberRole.PEOPLE) for one in early[:2]
    )


def _names(sentence: Sentence, disease: str) -> bool:
    is_unexplained = disease == UNEXPLAINED and sentence.has(
        NumberRole.UNEXPLAINED, NumberRole.CAUSE_UNKNOWN, NumberRole.ILLNESS
    )
    return is_unexplained or any(token.value == disease for token in sentence.diseases())


def _is_announcement(sentence: Sentence) -> bool:
    """As in "confirms first case", which outweighs a word such as "scientists"."""
    is_new = sentence.has(NumberRole.NEW) and not sentence.has(NumberRole.RESEARCH)
    is_official = is_new or sentence.has(NumberRole.FIRST, NumberRole.AUTHORITY)
    return is_official and sentence.has(NumberRole.CONFIRMED) and sentence.has(*CASE_ROLES, NumberRole.OUTBREAK)


def _is_history(sentence: Sentence, year: int) -> bool:
    return (
        sentence.is_past(year)
        and not sentence.has(NumberRole.NEW, NumberRole.RETURNS)
        and not _is_announcement(sentence)
    )


def _counts(sentence: Sentence, amounts: Sequence[Amount]) -> bool:
    return any(amount.sentence is sentence and amount.number for amount in amounts)


def _is_denied(disease: str, lead: Sequence[Sentence], amounts: Sequence[Amount]) -> bool:
    """A denial in the headline holds. One after it settles a scare or a suspicion, and not an outbreak."""
    if disease == UNEXPLAINED:
        return False
    denials = [bool(denied(one) & {disease, ""}) or _has_no_cases(one, amounts) for one in lead]
    is_sure = any(one.has(NumberRole.CONFIRMED) and not denies for one, denies in zip(lead, denials, strict=True))
    is_sure = is_sure or any(amount.number > _MOST_IN_A_SCARE and amount.sentence in lead for amount in amounts)
    is_sure = is_sure or (lead[0].has(*_EVENT) and not lead[0].has(NumberRole.SUSPECTED, NumberRole.RISK))
    return denials[0] or (any(denials) and not is_sure)


def _has_no_cases(sentence: Sentence, amounts: Sequence[Amount]) -> bool:
    has_none = any(amount.sentence is sentence and not amount.of_deaths for amount in amounts)
    return has_none and not _counts(sentence, amounts)


def _tells_of_event(sentence: Sentence, disease: str, amounts: Sequence[Amount], year: int) -> bool:
    if sentence.has(NumberRole.WORLDWIDE) or disease in denied(sentence) or _is_history(sentence, year):
        return False
    is_feared = sentence.has(NumberRole.RISK) and not any(one.stated for one in amounts if one.sentence is sentence)
    if _counts(sentence, amounts) and not (is_feared or sentence.has(NumberRole.MIGHT)):
        return True
    is_fact = sentence.has(NumberRole.CONFIRMED, NumberRole.SUSPECTED) or not sentence.has(
        NumberRole.RISK, NumberRole.MIGHT
    )
    is_event = sentence.has(NumberRole.OUTBREAK, NumberRole.RETURNS, *CASE_ROLES) or (
        sentence.has(*_EVENT) and not sentence.has(NumberRole.DISASTER)
    )
    return _names(sentence, disease) and is_fact and is_event and not _has_no_cases(sentence, amounts)
