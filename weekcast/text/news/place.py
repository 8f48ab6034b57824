"""Where an article's cases are, among all the places that it names."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from weekcast.text.news.roles import WordRole
from weekcast.text.news.sentences import Sentence
from weekcast.text.places.prose import MAX_CHARACTERS, leading_region, places_named
from weekcast.text.reading import Mention

_HALF_WEIGHT_CHARS = 150
_ELSEWHERE_CHARS, _INSTITUTION_CHARS, _AUTHORITY_CHARS, _AREA_CHARS, _EVENT_CHARS = 25, 40, 45, 20, 12
"""How near a word must be to say something about a name."""
_ELSEWHERE, _PEOPLE, _ORIGIN, _AUTHORITY, _OF_EVENT, _BESIDE_EVENT = 0.1, 0.5, 0.6, 2.5, 1.5, 4.0
"""Factors of a name's weight."""
_LEAST_WEIGHT, _CLEAR_LEAD = 0.06, 1.15
_SOUTH_SUDAN_FOUNDED = 2011
_IN = (" in ", " In ", " en ", " em ", " à ", " au ", " na ", " no ", " в ")
_WORD = re.compile(r"\w+")
_POSSESSIVE = re.compile(r"\w+(?: \w+)?['’]s ")
_OF_PLACES = frozenset({WordRole.COUNTRIES, WordRole.PEOPLES, WordRole.DATELINE, WordRole.DISEASE, WordRole.AREA})
_AWAY = (WordRole.ELSEWHERE, WordRole.INSTITUTION, WordRole.ON_GUARD, WordRole.DATELINE)
_TERRITORIES = {
    "FR": {"GF", "GP", "MQ", "RE", "YT", "NC", "PF", "MF", "BL"},
    "NL": {"AW", "CW", "SX", "BQ"},
    "US": {"PR", "GU", "VI", "AS"},
}
"""These have country codes of their own, and another country's ministry reports their cases."""


class Places(NamedTuple):
    main: str | None
    by_sentence: dict[int, set[str]]
    """The countries named in each sentence, by its start."""


def places_in(text: str, sentences: Sequence[Sentence], mentions: Sequence[Mention], year: int) -> Places:
    """Early names weigh most, and those beside a health ministry. A journey, a border or a laboratory weighs little."""
    starts = [sentence.start for sentence in sentences]
    weights, by_sentence = [], dict[int, set[str]]()
    for start, region, weight in _names(text, sentences, mentions):
        region = "SD" if region.startswith("SS") and year < _SOUTH_SUDAN_FOUNDED else region
        sentence = sentences[bisect_right(starts, start) - 1]
        weights.append((region, weight * _context(sentence, start, text)))
        # A dateline, or where a patient has been, does not make the sentence one about another country.
        if not (
            sentence.has(WordRole.DATELINE) or (sentence.has(WordRole.ELSEWHERE) and sentence.has(WordRole.SOMEONE))
        ):
            by_sentence.setdefault(sentence.start, set()).add(region[:2])
    if sum(weight for _, weight in weights) < _LEAST_WEIGHT:
        return Places(None, by_sentence)
    main = leading_region(weights, _CLEAR_LEAD)
    overseas = [(region, weight) for region, weight in weights[:3] if region in _TERRITORIES.get(main or "", ())]
    return Places(leading_region(overseas, _CLEAR_LEAD) or main, by_sentence)


def _names(text: str, sentences: Sequence[Sentence], mentions: Sequence[Mention]) -> list[tuple[int, str, float]]:
    """The offset, region and weight of each, in order."""
    tokens = [
        token for one in sentences if one.start < MAX_CHARACTERS for token in one.tokens if token.role in _OF_PLACES
    ]
    listed = [token for token in tokens if token.role in (WordRole.COUNTRIES, WordRole.PEOPLES)]
    hidden = [token for token in tokens if token.role in (WordRole.COUNTRIES, WordRole.DATELINE, WordRole.DISEASE)]
    areas = [token.start for token in tokens if token.role == WordRole.AREA]

    def is_place(at: int) -> bool:
        return text.endswith(_IN, 0, at) or any(abs(at - area) <= _AREA_CHARS for area in areas)

    def is_part(at: int) -> bool:
        name = _WORD.match(text, at)
        return bool(name and name.end() + 1 in areas and text[name.end()] == " ")

    countries = {token.value for token in listed if token.role == WordRole.COUNTRIES}
    named = places_named(text, [*mentions, *hidden], is_place, is_part, countries)
    found = {token.start: (token.value, _PEOPLE if token.role == WordRole.PEOPLES else 1.0) for token in listed}
    found |= {start: (region, 1.0) for start, region in named}
    return sorted((start, *place) for start, place in found.items())


def _context(sentence: Sentence, start: int, text: str) -> float:
    weight = 1 / (1 + start / _HALF_WEIGHT_CHARS)
    for token in sentence.tokens if sentence.has(*_AWAY) else ():
        after = start - token.end
        if (
            (token.role == WordRole.ELSEWHERE and 0 <= after <= _ELSEWHERE_CHARS)
            or (token.role == WordRole.INSTITUTION and 0 <= after <= _INSTITUTION_CHARS and text[token.start].isupper())
            or (token.role == WordRole.ON_GUARD and start < token.start)
            # As in "LONDON (Reuters) -".
            or (token.role == WordRole.DATELINE and start < token.start and text[token.start - 1] == "(")
        ):
            return weight * _ELSEWHERE
    if any(token.role == WordRole.ORIGIN and token.end + 1 == start for token in sentence.tokens):
        weight *= _ORIGIN
    if any(
        token.role == WordRole.AUTHORITY and abs(start - token.end) <= _AUTHORITY_CHARS for token in sentence.tokens
    ):
        weight *= _AUTHORITY
    if sentence.start == 0 and not sentence.has(WordRole.AUTHORITY) and _is_beside_event(sentence, start, text):
        return weight * _BESIDE_EVENT
    return weight * (_OF_EVENT if sentence.has(WordRole.DISEASE, WordRole.CASES, WordRole.CASE, WordRole.DEATHS) else 1)


def _is_beside_event(headline: Sentence, start: int, text: str) -> bool:
    """As in "alert over the Ebola outbreak in Uganda" and "aid for Haiti's cholera epidemic"."""
    events = [
        token for token in headline.tokens if token.role in (WordRole.DISEASE, WordRole.UNEXPLAINED, WordRole.OUTBREAK)
    ]
    is_in = text.endswith(_IN, 0, start) and any(0 < start - token.end <= _EVENT_CHARS for token in events)
    return is_in or any(_POSSESSIVE.fullmatch(text, start, token.start) for token in events if token.start > start)
