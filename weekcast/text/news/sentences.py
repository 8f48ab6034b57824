"""An article as sentences of the words and numbers that have a role."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from weekcast.text.medical.lexicon import Lexicon
from weekcast.text.medical.matching import HEALTH_CONTEXT, Spans, match
from weekcast.text.medical.phrases import language_numbers
from weekcast.text.medical.terms import notifiable_diseases
from weekcast.text.medical.words import BREAK, split
from weekcast.text.news.roles import Role, role_index
from weekcast.text.reading import Mention

READ_CHARS = 20_000
"""Of a longer article, only so much is read for its story."""

_SENTENCE_END = re.compile(
    r"[\n。！？।؟]+|[.!?](?<![A-Z]\.)(?<!\b[DMS][rt]\.)(?<!тыс\.)[\"”»]?(?:\s+(?![a-z])|(?=[A-Z][a-z]))"
)
_NUMBER = re.compile(
    r"(?<![A-Za-z\d/.,])(?<![A-Za-z]-)"
    r"(?:(\d{1,3}(?:[ ,.\u00a0\u202f\u2009]\d{3})+|\d{1,2}(?:,\d\d)+,\d{3})|(\d{1,9}(?:[.,]\d\d?)?))"
    r"(st|nd|rd|th|[ºª°]|e(?= ))?(?![A-Za-z\d/]|[.,:]\d|(?:\s?[-–]\s?\d+)?\s?[%％])"
)
_ASIDE = re.compile(r"\((?:(?<=\d \()[^()]{0,150}|[\d.]+%?)\)")
"""As in "28 (8 confirmed, 20 suspected) cases" and "nine (9) cases"."""
_HEADLINE_TOKENS = 4
_PRECEDENCE = {Role.MAYBE_DISEASE: 0, Role.DISEASE: 1}
_IN = re.compile(r"\b(?:in|en|em|nel|в) $", re.IGNORECASE)
_VAGUE = frozenset({"infection", "other disease", "inflammation", "injury", "chronic disease"})
_YEARS = range(1300, 2100)
_COUNTED = frozenset(
    {Role.CASES, Role.DEATHS, Role.PEOPLE, Role.COUNTED_CASES, Role.CONFIRMED, Role.SUSPECTED, Role.NEW}
)


_OF_DISEASE = frozenset({Role.CASES, Role.CASE, Role.DEATHS, Role.DEATH, Role.OUTBREAK, Role.CONFIRMED, Role.SUSPECTED})


class Token(NamedTuple):
    start: int
    end: int
    """Offsets in the text."""
    first: int
    stop: int
    """The numbers of its first word, and of the word after its last."""
    clause: int
    """Tokens with no punctuation between them have the same."""
    role: Role
    value: str = ""
    number: float = 0


@dataclass(eq=False)
class Sentence:
    start: int
    tokens: list[Token] = field(default_factory=list)
    roles: set[Role] = field(default_factory=set)

    def has(self, *roles: Role) -> bool:
        return not self.roles.isdisjoint(roles)

    def diseases(self) -> list[Token]:
        return [token for token in self.tokens if token.role == Role.DISEASE] if Role.DISEASE in self.roles else []

    def is_past(self, year: int) -> bool:
        """Whether it tells of earlier years. "The first since 2009" does not."""
        if Role.YEAR not in self.roles:
            return Role.PAST in self.roles
        pairs = list(pairwise(self.tokens))
        since = {after.start for token, after in pairs if token.role == Role.SINCE}
        since |= {after.start for token, after in pairs if token.start in since and token.role == Role.MONTH}
        years = [token.number for token in self.tokens if token.role == Role.YEAR and token.start not in since]
        return max(years, default=year) < year - 1 or Role.PAST in self.roles


def sentences_of(
    lexicon: Lexicon, texts: Sequence[str], langs: Sequence[str], mentions: Sequence[Sequence[Mention]]
) -> Iterator[list[Sentence]]:
    """The sentences of each text, given its medical mentions. A word in a disease's name has no role of its own."""
    texts = [_ASIDE.sub(lambda aside: " " * len(aside[0]), text[:READ_CHARS]) for text in texts]
    (index, meanings), words = role_index(), split(texts)
    roles, terms = (match(one, words, language_numbers(langs)) for one in (index, lexicon.index))
    maybe = terms.where((terms.needs == HEALTH_CONTEXT) & (terms.concepts >= 0))
    for i, text in enumerate(texts):
        origin = words.origins[i]
        found = [(start, end, *meanings[concept]) for start, end, concept in _of(roles, i, origin)]
        unsure = [
            (start, end, Role.MAYBE_DISEASE, lexicon.concepts[concept][0])
            for start, end, concept in _of(maybe, i, origin)
        ]
        found += [one for one in unsure if one[3] in notifiable_diseases()]
        found += [
            (one.start, one.end, Role.DISEASE, one.concept)
            for one in mentions[i]
            if one.type == "disease" and one.concept not in _VAGUE and one.end <= len(text)
        ]
        found += [
            (*number.span(), Role.ORDINALS if number[3] else Role.NUMBERS, _digits(number))
            for number in _NUMBER.finditer(text)
        ]
        its_words = slice(words.bounds[i], words.bounds[i + 1])
        starts = (words.starts[its_words] - origin).tolist()
        clauses = (words.marks[its_words] & BREAK != 0).cumsum().tolist()
        yield _grouped(text, _with_diseases(_with_numbers(text, _tokens(found, starts, clauses))))


def _of(spans: Spans, text: int, origin: int) -> Iterator[tuple[int, int, int]]:
    """The start, end and concept of each span in one text."""
    own = slice(*spans.texts.searchsorted((text, text + 1)))
    columns = (spans.starts[own] - origin, spans.ends[own] - origin, spans.concepts[own])
    return zip(*(column.tolist() for column in columns), strict=True)


def _digits(number: re.Match[str]) -> str:
    return re.sub(r"\D", "", number[1]) if number[1] else number[2].replace(",", ".")


def _tokens(found: list[tuple[int, int, Role, str]], starts: list[int], clauses: list[int]) -> Iterator[Token]:
    """Of two that overlap, the first or the longer."""
    taken = 0
    for start, end, role, value in sorted(found, key=lambda one: (one[0], -one[1], _PRECEDENCE.get(one[2], 2))):
        if start >= taken and (stop := bisect_right(starts, end - 1)):
            taken, first = end, max(bisect_right(starts, start) - 1, 0)
            yield Token(
                start,
                end,
                first,
                stop,
                clauses[stop - 1],
                role,
                value,
                float(value) if role in (Role.NUMBERS, Role.ORDINALS) else 0,
            )


def _with_numbers(text: str, tokens: Iterator[Token]) -> list[Token]:
    """Join "sixty-six" and "1.2 million", and tell years from amounts."""
    joined: list[Token] = []
    for token in tokens:
        last = joined[-1] if joined else token
        in_words = (
            token.role == last.role == Role.NUMBERS and last.stop == token.first and not text[token.start].isdigit()
        )
        if in_words and last.clause == token.clause and (number := _joined(last.number, token.number)):
            joined[-1] = last._replace(end=token.end, stop=token.stop, number=number)
        else:
            joined.append(token)
    for i, token in enumerate(joined):
        if token.role == Role.NUMBERS and token.number in _YEARS and text[token.start : token.end].isdigit():
            before, after = joined[i - 1], joined[min(i + 1, len(joined) - 1)]
            dated = before.role in (Role.MONTH, Role.SINCE) and (before.stop, before.clause) == (
                token.first,
                token.clause,
            )
            dated = dated or bool(_IN.search(text, max(token.start - 5, 0), token.start))
            if dated or not (after.role in _COUNTED and (after.first, after.clause) == (token.stop, token.clause)):
                joined[i] = token._replace(role=Role.YEAR)
    return joined


def _with_diseases(tokens: list[Token]) -> list[Token]:
    """Settle the names with other meanings.

    One is a disease if the text also has a sure name for it, or if a word such as "cases" stands beside it or in the
    headline that it opens.
    """
    sure = {token.value for token in tokens if token.role == Role.DISEASE}
    if any(token.role in _OF_DISEASE for token in tokens[:_HEADLINE_TOKENS]):
        sure |= {token.value for token in tokens[:1] if token.role == Role.MAYBE_DISEASE and token.first == 0}
    for one, other in pairwise(tokens):
        if other.first - one.stop <= 1 and one.clause == other.clause:
            sure |= {
                a.value
                for a, b in ((one, other), (other, one))
                if a.role == Role.MAYBE_DISEASE and b.role in _OF_DISEASE
            }
    return [
        token._replace(role=Role.DISEASE) if token.role == Role.MAYBE_DISEASE and token.value in sure else token
        for token in tokens
    ]


def _joined(first: float, second: float) -> float | None:
    if second >= 10 and second > first and str(int(second)).rstrip("0") == "1":
        return first * second
    return first + second if first % 10 == 0 and second < first else None


def _grouped(text: str, tokens: list[Token]) -> list[Sentence]:
    starts = [0, *(end.end() for end in _SENTENCE_END.finditer(text))]
    sentences = list(map(Sentence, starts))
    for token in tokens:
        sentence = sentences[bisect_right(starts, token.start) - 1]
        sentence.tokens.append(token)
        sentence.roles.add(token.role)
    return sentences
