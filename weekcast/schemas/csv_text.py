"""The one CSV writer. Users' text in it stays text when a spreadsheet opens it."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import chain

_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")
_NUMBER = re.compile(r"[+-]?\d+(\.\d*)?([eE][+-]?\d+)?", re.ASCII)


def csv_text(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    """CSV in which text that would start a formula follows an apostrophe. None and NaN are empty cells.

    >>> print(csv_text(["page", "change"], [("=cmd()", -1.5), ("Flu", None)]), end="")
    page,change
    '=cmd(),-1.5
    Flu,
    """
    out = io.StringIO()
    plain = csv.writer(out, lineterminator="\n")
    # With this line ending, older releases of `csv` leave a lone carriage return unquoted.
    quoted = csv.writer(out, lineterminator="\n", quoting=csv.QUOTE_ALL)
    for row in chain([header], rows):
        cells = [_guarded(cell) if isinstance(cell, str) else cell if cell == cell else None for cell in row]
        (quoted if any(isinstance(cell, str) and "\r" in cell for cell in cells) else plain).writerow(cells)
    return out.getvalue()


def unguarded(text: str) -> str:
    """The text that `csv_text` was given.

    >>> unguarded("'-itis"), unguarded("'s-Hertogenbosch")
    ('-itis', "'s-Hertogenbosch")
    """
    return text[1:] if text.startswith("'") and _FORMULA.match(text, 1) else text


def _guarded(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
