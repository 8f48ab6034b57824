"""What the readers of numbers, dates and weeks share."""

import re
from unicodedata import normalize

MISSING = frozenset({
    "", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "none", "x", "-", "–", "—", "--", ".", "..", "...",
    "…", ":", "*", "**", "[c]", "[x]", "[z]", "nd", "n.d.", "n/d", "s/d", "k.a.", "suppressed",
})  # fmt: skip
"""How tables say that there is no value, in lower case."""

_NUMBER = re.compile(r"\s*['<>+−-]?[.,]?\d[\d\s.,'’]*(?:[eE][+-]?\d+)?%?\s*")
_NO_LETTER_OR_DIGIT = re.compile(r"[\W_]+")


class BadCell(ValueError):
    """A cell that cannot be read. The table finds its line from its text."""

    def __init__(self, cell: str, problem: str) -> None:
        super().__init__(f"{cell.strip()[:40]!r} {problem}")
        self.cell, self.problem = cell, problem


def heading_key(heading: str) -> str:
    """A heading or a label without its letter case, accents, spaces and punctuation.

    >>> heading_key(" Week_Ending "), heading_key("Año")
    ('weekending', 'ano')
    """
    return _NO_LETTER_OR_DIGIT.sub("", normalize("NFKD", heading.casefold()))


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in MISSING


def looks_like_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))
