"""Weeks, years and seasons as cells and headings spell them."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Literal
from unicodedata import normalize

from weekcast.connectors.tables.dates import looks_like_date
from weekcast.connectors.tables.vocabulary import without_words

Form = Literal["label", "number", "year", "season", "date"]

RANGE = re.compile(r" (?:-|–|to|a|au|al|bis) (?=.*\d.*\d.*\d)")
"""Between the first and the last day of a week."""

_LONGEST = 60
_SIX_DIGITS = re.compile(r"(\d{3})[.,'\s]?(\d)(\d\d)(?:[.,]0+)?")
_YEAR_FIRST = re.compile(r"(\d{4})[-_/, ]+(\d{1,2})")
_YEAR_LAST = re.compile(r"(\d{1,2})(?:[-_/, ]|\. )[-_/, ]*(\d{4})")
_NUMBER = re.compile(r"[-_. ]*(\d{1,2})(?:[.,]0*)?")
_YEAR = re.compile(r"([12])[.,'\s]?([09]\d\d)(?:[.,]0+)?")
_SEASON = re.compile(r"[^\d]{0,20}((?:19|20)?\d\d) ?[-–/_. ] ?((?:19|20)?\d\d)[^\d]{0,10}")
_DIGIT, _DATE_DIGITS = re.compile(r"\d"), re.compile(r"\d\D+\d|\d{5}")
_LAST_WEEK = 53


def year_and_week(cell: str) -> tuple[int, int] | None:
    """
    >>> {year_and_week(cell) for cell in ("2024-W03", "202403", "3/2024", "KW 03 2024", "2024年第3週")}
    {(2024, 3)}
    """
    text = _bare(cell)
    if match := _SIX_DIGITS.fullmatch(text):  # Perhaps formatted as a number.
        return int(match[1] + match[2]), int(match[3])
    bare = without_words(text, "week") or ""
    if match := _YEAR_FIRST.fullmatch(bare):
        return int(match[1]), int(match[2])
    return (int(match[2]), int(match[1])) if (match := _YEAR_LAST.fullmatch(bare.lstrip(". "))) else None


def week_number(cell: str) -> int | None:
    """
    >>> week_number("3"), week_number("Semana 03"), week_number("Region 3")
    (3, 3, None)
    """
    match = _NUMBER.fullmatch(without_words(_bare(cell), "week") or "")
    return int(match[1]) if match and int(match[1]) <= _LAST_WEEK else None


def years(cell: str) -> tuple[int, int] | None:
    """The first and the last year of a season, or a year twice.

    >>> years("2021/22"), years("r2001_2002"), years("99-00"), years("2024"), years("2021-23")
    ((2021, 2022), (2001, 2002), (1999, 2000), (2024, 2024), None)
    """
    text = _bare(cell)
    if match := _YEAR.fullmatch(text.removeprefix("X")):  # R puts an X before a heading that is a number.
        return (year := int(match[1] + match[2])), year
    if not (match := _SEASON.fullmatch(text)) or (len(match[1]) == 2 and re.search(r"\d[. ]\d", text)):
        return None
    first = int(match[1]) if len(match[1]) == 4 else 1970 + (int(match[1]) - 1970) % 100
    if int(match[2]) == first:
        return first, first
    return (first, first + 1) if int(match[2]) in (first + 1, (first + 1) % 100) else None


def is_spelled(cell: str) -> bool:
    """Whether a word or a letter says that it is a week."""
    return any(character.isalpha() for character in cell)


def form_of(cells: Iterable[str], *, trusted: bool = False) -> Form | None:
    """What at least half of the cells are. `trusted` is for a heading that says when: there, a number may be a date."""
    forms = Counter(_form(cell[:_LONGEST], trusted) for cell in cells)
    if forms["season"] and forms["label"]:  # The week 2011-12 among others.
        forms["label"] += forms.pop("season")
    form, count = max(forms.items(), key=lambda pair: (pair[1], pair[0] is not None), default=(None, 0))
    return form if 2 * count >= forms.total() else None


def _bare(cell: str) -> str:
    return normalize("NFKC", cell[:_LONGEST]).strip().lstrip("'")


def _form(cell: str, trusted: bool) -> Form | None:
    if not _DIGIT.search(cell):
        return None
    if found := years(cell):
        return "year" if found[0] == found[1] else "season"
    if (label := year_and_week(cell)) and 1900 <= label[0] < 2200 and (label[1] <= _LAST_WEEK or is_spelled(cell)):
        return "label"
    if week_number(cell) is not None:
        return "number"
    is_date = _DATE_DIGITS.search(cell) and looks_like_date(RANGE.split(cell)[0], numbers_too=trusted)
    return "date" if is_date else None
