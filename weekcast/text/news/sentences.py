"""An article as sentences of tokens."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from weekcast.text.news.roles import WordRole
from weekcast.text.news.tokens import Token

_MOST_TOKENS = 50
"""A longer sentence, such as a table, is cut. The rules compare a sentence's tokens with each other."""
_SENTENCE_END = re.compile(
    r"(?=[\n。！？।؟.!?])(?:[\n。！？।؟]+|[.!?](?<![A-Z]\.)(?<!\b[DMS][rt]\.)(?<!тыс\.)[\"”»]?(?:\s+(?![a-z])|(?=[A-Z][a-z])))"
)


@dataclass(eq=False)
class Sentence:
    start: int
    tokens: list[Token] = field(default_factory=list)
    roles: set[WordRole] = field(default_factory=set)

    def has(self, *roles: WordRole) -> bool:
        return not self.roles.isdisjoint(roles)

    def diseases(self) -> list[Token]:
        return (
            [token for token in self.tokens if token.role == WordRole.DISEASE] if WordRole.DISEASE in self.roles else []
        )

    def is_past(self, year: int) -> bool:
        """Whether it tells of earlier years. "The first since 2009" does not."""
        if WordRole.YEAR not in self.roles:
            return WordRole.PAST in self.roles
        pairs = list(pairwise(self.tokens))
        since = {after.start for token, after in pairs if token.role == WordRole.SINCE}
        since |= {after.start for token, after in pairs if token.start in since and token.role == WordRole.MONTH}
        years = [token.number for token in self.tokens if token.role == WordRole.YEAR and token.start not in since]
        return max(years, default=year) < year - 1 or WordRole.PAST in self.roles


def sentences_of(text: str, tokens: list[Token]) -> list[Sentence]:
    sentences = [Sentence(0)]
    starts = [end.end() for end in _SENTENCE_END.finditer(text)][::-1]
    for token in tokens:
        while starts and starts[-1] <= token.start:
            sentences.append(Sentence(starts.pop()))
        if len(sentences[-1].tokens) >= _MOST_TOKENS:
            sentences.append(Sentence(token.start))
        sentences[-1].tokens.append(token)
        sentences[-1].roles.add(token.role)
    return sentences + list(map(Sentence, reversed(starts)))
