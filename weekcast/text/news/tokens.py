"""The words and numbers of an article that have a role."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from weekcast.text.medical.lexicon import Lexicon
from weekcast.text.medical.matching import HEALTH_CONTEXT, Spans, match
from weekcast.text.medical.phrases import language_numbers
from weekcast.text.medical.terms import LANGUAGES, notifiable_diseases
from weekcast.text.medical.words import BREAK, split
from weekcast.text.news.roles import WordRole, role_index
from weekcast.text.reading import Mention

_NUMBER = re.compile(
    r"(?=\d)(?<![A-Za-z\d/.,])(?<![A-Za-z]-)"  # Not the end of "H5N1" or "COVID-19".
    r"(?:(\d{1,3}(?:[ ,.\u00a0\u202f\u2009]\d{3}){1,3}|\d\d?(?:,\d\d){1,2},\d{3})|(\d{1,6}(?:[.,]\d\d?)?))"
    r"(st|nd|rd|th|[ºª°]|e(?= ))?"
    r"(?![A-Za-z\d/]|[.,:]\d|(?:\s?[-–]\s?\d{1,3})?\s?[%％])"  # Not a date, a time or a percentage.
)
"""Its groups are a number with its thousands marked, any other, and an ordinal's ending."""
_ASIDE = re.compile(r"\((?:(?<=\d \()[^()]{0,150}|[\d.]{1,9}%?)\)")
"""As in "28 (8 confirmed, 20 suspected) cases" and "nine (9) cases"."""
_IN = re.compile(r"\b(?:in|en|em|nel|в) $", re.IGNORECASE)
_NO_AMOUNT = re.compile(r"\b(?:(?:dies|died|dead) at|aged?|age of|on|per|cada|(?:1|one) in) $", re.IGNORECASE)
_LOOK_BACK_CHARS = 10
_FIRST_YEAR, _LAST_YEAR = 1300, 2099
_HEADLINE_TOKENS = 4
_KNOWN_LANGUAGES = frozenset({*LANGUAGES, "ca", "gl", "ms"})
_PRECEDENCE = {WordRole.MAYBE_DISEASE: 0, WordRole.DISEASE: 1}
_VAGUE = frozenset({"infection", "other disease", "inflammation", "injury", "chronic disease"})
_NUMERIC = frozenset({WordRole.NUMBERS, WordRole.ORDINALS})
_OF_DISEASE = frozenset(
    {
        WordRole.CASES,
        WordRole.CASE,
        WordRole.DEATHS,
        WordRole.DEATH,
        WordRole.OUTBREAK,
        WordRole.CONFIRMED,
        WordRole.SUSPECTED,
    }
)
_COUNTED = (_OF_DISEASE - {WordRole.OUTBREAK}) | {WordRole.PEOPLE, WordRole.COUNTED_CASES, WordRole.NEW}

_Found = tuple[int, int, WordRole, str]
"""A start, an end, a role and its value."""


class Token(NamedTuple):
    start: int
    end: int
    """Offsets in the text."""
    first: int
    stop: int
    """The numbers of its first word, and of the word after its last."""
    clause: int
    """Tokens with no punctuation between them have the same."""
    role: WordRole
    value: str = ""
    number: float = 0

    def gap(self, other: "Token") -> int:
        """How many words lie between the two."""
        return max(self.first - other.stop, other.first - self.stop)

    def adjoins(self, following: "Token") -> bool:
        return self.stop == following.first and self.clause == following.clause


def tokens_of(
    lexicon: Lexicon, texts: Sequence[str], langs: Sequence[str], mentions: Sequence[Sequence[Mention]]
) -> Iterator[list[Token]]:
    """The tokens of each text, given its medical mentions. A word in a disease's name has no role of its own."""
    texts = [_ASIDE.sub(lambda aside: " " * len(aside[0]), text) for text in texts]
    (index, meanings), words = role_index(), split(texts)
    # An English headline that is mostly names is often taken for a rare language.
    languages = language_numbers([lang if lang in _KNOWN_LANGUAGES else "en" for lang in langs])
    roles, terms = (match(one, words, languages) for one in (index, lexicon.index))
    unsure = terms.where((terms.needs == HEALTH_CONTEXT) & (terms.concepts >= 0))
    for i, text in enumerate(texts):
        origin, own = words.origins[i], slice(words.bounds[i], words.bounds[i + 1])
        found = [(start, end, *meanings[concept]) for start, end, concept in _of(roles, i, origin)]
        for start, end, concept in _of(unsure, i, origin):
            if (name := lexicon.concepts[concept][0]) in notifiable_diseases():
                found.append((start, end, WordRole.MAYBE_DISEASE, name))
        for one in mentions[i]:
            if one.type == "disease" and one.concept not in _VAGUE and one.end <= len(text):
                found.append((one.start, one.end, WordRole.DISEASE, one.concept))
        found += map(_number, _NUMBER.finditer(text))
        starts, clauses = (words.starts[own] - origin).tolist(), (words.marks[own] & BREAK != 0).cumsum().tolist()
        tokens = _with_years(text, _with_whole_numbers(text, _tokens(found, starts, clauses)))
        yield _with_mysteries(_with_diseases(tokens))


def _of(spans: Spans, text: int, origin: int) -> Iterator[tuple[int, int, int]]:
    """The start, end and concept of each span in one text."""
    own = slice(*spans.texts.searchsorted((text, text + 1)))
    columns = (spans.starts[own] - origin, spans.ends[own] - origin, spans.concepts[own])
    return zip(*(column.tolist() for column in columns), strict=True)


def _number(found: re.Match[str]) -> _Found:
    digits = re.sub(r"\D", "", found[1]) if found[1] else found[2].replace(",", ".")
    return found.start(), found.end(), WordRole.ORDINALS if found[3] else WordRole.NUMBERS, digits


def _tokens(found: list[_Found], starts: list[int], clauses: list[int]) -> Iterator[Token]:
    """Of two that overlap, the first or the longer."""
    taken = 0
    for start, end, role, value in sorted(found, key=lambda one: (one[0], -one[1], _PRECEDENCE.get(one[2], 2))):
        if start >= taken and (stop := bisect_right(starts, end - 1)):
            taken, first = end, max(bisect_right(starts, start) - 1, 0)
            yield Token(
                start, end, first, stop, clauses[stop - 1], role, value, float(value) if role in _NUMERIC else 0
            )


def _with_whole_numbers(text: str, tokens: Iterator[Token]) -> list[Token]:
    """Join "sixty-six" and "1.2 million"."""
    joined: list[Token] = []
    for token in tokens:
        goes_on = token.number and joined and joined[-1].role == token.role and joined[-1].adjoins(token)
        if goes_on and not text[token.start].isdigit() and (number := _joined(joined[-1].number, token.number)):
            joined[-1] = joined[-1]._replace(end=token.end, stop=token.stop, number=number)
        else:
            joined.append(token)
    return joined


def _joined(first: float, second: float) -> float | None:
    if second >= 10 and second > first and str(int(second)).rstrip("0") == "1":
        return round(first * second, 0)
    return first + second if first % 10 == 0 and second < first else None


def _with_years(text: str, tokens: list[Token]) -> list[Token]:
    """A number like 2014 is a year, unless it counts the word after it and nothing before it makes it a date.

    An age, a day ("on 30 and 31 May") and the 200 of "1 in 200" count nobody either.
    """
    for i, token in enumerate(tokens):
        if token.number and _follows(_NO_AMOUNT, text, token):
            tokens[i] = token._replace(role=WordRole.THING)
        elif _FIRST_YEAR <= token.number <= _LAST_YEAR and text[token.start : token.end].isdigit():
            before, after = tokens[i - 1], tokens[min(i + 1, len(tokens) - 1)]
            is_dated = before.role in (WordRole.MONTH, WordRole.SINCE) and before.adjoins(token)
            is_dated = is_dated or _follows(_IN, text, token)
            if is_dated or not (after.role in _COUNTED and token.adjoins(after)):
                tokens[i] = token._replace(role=WordRole.YEAR)
    return tokens


def _follows(words: re.Pattern[str], text: str, token: Token) -> bool:
    return bool(words.search(text, max(token.start - _LOOK_BACK_CHARS, 0), token.start))


def _with_diseases(tokens: list[Token]) -> list[Token]:
    """Settle the names with other meanings.

    One is a disease if the text also has a sure name for it, or if a word such as "cases" stands beside it or in the
    headline that it opens.
    """
    if WordRole.MAYBE_DISEASE not in {token.role for token in tokens}:
        return tokens
    sure = {token.value for token in tokens if token.role == WordRole.DISEASE}
    if any(token.role in _OF_DISEASE for token in tokens[:_HEADLINE_TOKENS]):
        sure |= {token.value for token in tokens[:1] if token.role == WordRole.MAYBE_DISEASE and token.first == 0}
    for one, other in [*pairwise(tokens), *zip(tokens, tokens[2:], strict=False)]:
        if other.first - one.stop <= 1 and one.clause == other.clause:
            sure |= {
                a.value
                for a, b in ((one, other), (other, one))
                if a.role == WordRole.MAYBE_DISEASE and b.role in _OF_DISEASE
            }
    return [
        token._replace(role=WordRole.DISEASE) if token.role == WordRole.MAYBE_DISEASE and token.value in sure else token
        for token in tokens
    ]


def _with_mysteries(tokens: list[Token]) -> list[Token]:
    """The list cannot hold every word that may stand in "mystery nosebleed disease"."""
    for i, (one, other) in enumerate(pairwise(tokens)):
        if (
            one.role == WordRole.MYSTERIOUS
            and other.role == WordRole.ILLNESS
            and other.first - one.stop == 1
            and one.clause == other.clause
        ):
            tokens[i] = one._replace(role=WordRole.UNEXPLAINED)
    return tokens
