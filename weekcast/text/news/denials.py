"""Which diseases a sentence says are not there."""

from weekcast.text.news.roles import WordRole
from weekcast.text.news.sentences import Sentence
from weekcast.text.news.tokens import Token

_NEAR_WORDS = 3


def denied(sentence: Sentence) -> set[str]:
    """As in "Ebola ruled out", "not Ebola" and "Ebola-free". A denial is of the nearest name, and those listed with it.

    It holds the empty string for a denial that names no disease: "Tests were negative."
    """
    if not sentence.has(WordRole.DENIED, WordRole.NONE, WordRole.FREE):
        return set()
    affirmed = {token.stop for token in sentence.tokens if token.role == WordRole.CONFIRMED}
    names, found = sentence.diseases(), set()
    for token, following in zip(sentence.tokens, [*sentence.tokens[1:], None], strict=True):
        if token.role == WordRole.DENIED and not (
            following and following.role == WordRole.NUMBERS and _touch(token, following)
        ):
            nearest = min(names, key=lambda name: (name.clause != token.clause, token.gap(name)), default=None)
            others = [name for name in names if name.first not in affirmed]
            found |= _listed_with(nearest, others) if nearest else {""}
        elif token.role == WordRole.NONE:
            after = (name for name in names if name.clause == token.clause and name.first >= token.stop)
            found |= {
                name.value
                for name in after
                if token.gap(name) <= _NEAR_WORDS and not _is_qualified(sentence, token, name)
            }
        elif token.role == WordRole.FREE:
            found |= {name.value for name in names if _touch(token, name)}
    return found


def _listed_with(name: Token, names: list[Token]) -> set[str]:
    listed = [name]
    for other in sorted(names, key=lambda other: name.gap(other)):
        if any(one.gap(other) <= 1 and (one.clause == other.clause or other.first > one.first) for one in listed):
            listed.append(other)
    return {one.value for one in listed}


def _is_qualified(sentence: Sentence, none: Token, name: Token) -> bool:
    """As in "no deaths from cholera", which leaves the cases."""
    return any(
        none.first < token.first < name.first and token.role in (WordRole.DEATHS, WordRole.LINK)
        for token in sentence.tokens
    )


def _touch(one: Token, other: Token) -> bool:
    return one.adjoins(other) or other.adjoins(one)
