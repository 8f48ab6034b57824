"""The numbers of cases and deaths in an article, and which of them are the outbreak's totals."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from weekcast.text.news.roles import WordRole
from weekcast.text.news.sentences import Sentence
from weekcast.text.news.tokens import Token

CASE_ROLES, DEATH_ROLES = (WordRole.CASES, WordRole.CASE), (WordRole.DEATHS, WordRole.DEATH)
_NOUNS = (*CASE_ROLES, *DEATH_ROLES)
_NOT_PEOPLE = (WordRole.THING, WordRole.NATIONS, WordRole.ANIMAL, WordRole.MONTH)
_CAUSES = (WordRole.DISASTER, WordRole.DISEASE, WordRole.UNEXPLAINED, WordRole.ILLNESS, *CASE_ROLES)
_LAST_DAY = 31
_REACH_WORDS, _CLOSE_WORDS = 5, 2
"""How many words without a role may stand between a number and what it counts."""


class Amount(NamedTuple):
    number: int
    of_deaths: bool
    sentence: Sentence
    stated: bool
    """The text has the number itself, and not "a case" or "no deaths"."""


def amounts_in(sentence: Sentence) -> Iterator[Amount]:
    tokens, free = sentence.tokens, 0  # Tokens before `free` belong to an earlier number.
    for at, token in enumerate(tokens if sentence.has(*_NOUNS, WordRole.COUNTED_CASES) else ()):
        if at < free:
            continue
        if token.role == WordRole.NUMBERS and token.number.is_integer():
            noun = _counted(tokens, at, free)
        elif token.role in (WordRole.A, WordRole.FIRST, WordRole.ORDINALS, WordRole.SOMEONE, WordRole.NONE):
            noun = _implied(tokens, at)
        else:
            continue
        if noun is not None:
            stated, free = token.role == WordRole.NUMBERS, max(noun, at) + 1
            number = round(token.number) or int(token.role not in (WordRole.NONE, WordRole.NUMBERS))
            if not _is_of_disaster(sentence, token):
                yield Amount(number, tokens[noun].role in DEATH_ROLES, sentence, stated)


def totals(amounts: Sequence[Amount]) -> tuple[int | None, int | None]:
    """Cases and deaths. New ones and those of one district are parts of a total, so it is the largest."""
    cases, deaths = ([amount.number for amount in amounts if amount.of_deaths == fatal] for fatal in (False, True))
    return max(cases, default=None), max(deaths, default=None)


def _is_of_disaster(sentence: Sentence, number: Token) -> bool:
    """As in "Floods kill 200, raising cholera fears": the nearest cause is no illness."""
    if not sentence.has(WordRole.DISASTER):
        return False
    causes = (token for token in sentence.tokens if token.role in _CAUSES)
    nearest = min(causes, key=lambda one: (one.clause != number.clause, one.gap(number), one.role == WordRole.DISASTER))
    return nearest.role == WordRole.DISASTER


def _has_number(tokens: list[Token], noun: int) -> bool:
    """As in "sickens 40"."""
    return any(one.role == WordRole.NUMBERS and one.first == tokens[noun].stop for one in tokens[noun + 1 : noun + 2])


def _counted(tokens: list[Token], at: int, free: int) -> int | None:
    """The position of the word that says what a number counts: "12 have died", "kills 12", "cases rise to 12"."""
    number, following = tokens[at], tokens[at + 1 : at + 2]
    if following and following[0].role in _NOT_PEOPLE and following[0].first == number.stop:
        return None
    if at and tokens[at - 1].role == WordRole.MONTH and tokens[at - 1].adjoins(number) and number.number <= _LAST_DAY:
        return None
    ahead, behind = _ahead(tokens, at), _behind(tokens, at, free)
    if ahead is not None and tokens[ahead].role in _NOT_PEOPLE:
        if behind is None or tokens[ahead].first - number.stop < _CLOSE_WORDS:
            return None
        ahead = None
    if behind is None or ahead is None:
        return behind if ahead is None else ahead
    kills = tokens[behind].role in DEATH_ROLES and number.first - tokens[behind].stop <= _CLOSE_WORDS
    return behind if kills or _has_number(tokens, ahead) or tokens[ahead].role == WordRole.COUNTED_CASES else ahead


def _ahead(tokens: list[Token], at: int) -> int | None:
    """In "3 cases have died" that is the last word."""
    found, plain_words = None, 0
    for position in range(at + 1, len(tokens)):
        last, token = tokens[position - 1], tokens[position]
        plain_words += token.first - last.stop
        # A list of kinds goes on: "suspected, probable and confirmed cases".
        in_list = (
            last.role in (WordRole.CONFIRMED, WordRole.SUSPECTED, WordRole.LINK)
            and found is None
            and plain_words <= _CLOSE_WORDS
        )
        parted = token.clause != last.clause or token.role == WordRole.LINK
        parted = parted or (token.role == WordRole.OF_THEM and position > at + 1)
        # "Not a case" goes on to its noun.
        begins_anew = token.role in (WordRole.NUMBERS, WordRole.NONE) or (
            token.role == WordRole.A and tokens[at].role != WordRole.NONE
        )
        if plain_words > _REACH_WORDS or begins_anew or (parted and not in_list):
            break
        if token.role in DEATH_ROLES:
            return found if found and _has_number(tokens, position) else position
        if found is None and token.role in _NOT_PEOPLE:
            return position
        if found is None and token.role in (*CASE_ROLES, WordRole.COUNTED_CASES):
            found, plain_words = position, _REACH_WORDS - _CLOSE_WORDS
    return found


def _behind(tokens: list[Token], at: int, free: int) -> int | None:
    plain_words = 0
    for position in range(at - 1, free - 1, -1):
        token, after = tokens[position], tokens[position + 1]
        plain_words += after.first - token.stop
        # The comma of "1,204" parts nothing.
        parted = token.clause < after.clause - (after.stop - after.first - 1) * (after.role == WordRole.NUMBERS)
        if (
            plain_words > _REACH_WORDS
            or parted
            or token.role in (WordRole.LINK, WordRole.OF_THEM, WordRole.NUMBERS, WordRole.NONE)
        ):
            return None
        if token.role in _NOUNS:
            return position
    return None


def _implied(tokens: list[Token], at: int) -> int | None:
    """The noun of "a case", "first death", "man dies" and "no deaths"."""
    noun, role = _ahead(tokens, at), tokens[at].role
    if noun is None or (role == WordRole.NONE and any(token.role == WordRole.NEW for token in tokens[at:noun])):
        return None
    of_one = any(token.role == WordRole.SOMEONE for token in tokens[at:noun])
    wanted = _NOUNS if role == WordRole.NONE or of_one else (WordRole.CASE, WordRole.DEATH)
    return noun if tokens[noun].role in wanted else None
