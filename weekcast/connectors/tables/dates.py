"""Dates in their common spellings. A column is read as a whole, so that one date can settle the order of another."""

import re
from collections.abc import Collection
from datetime import UTC, date, datetime, time, timedelta
from functools import cache

from weekcast.connectors.tables.cells import BadCell
from weekcast.schemas import limits
from weekcast.schemas.times import to_datetime

_CLOCK = re.compile(
    r"[T ,]+(\d{1,2}):(\d\d)(?::(\d\d)(?:\.\d+)?)?\s*([ap]m)?\s*(?:Z|UTC|GMT)?([+-]\d\d:?\d\d)?$", re.IGNORECASE
)
_YEAR_FIRST = re.compile(r"(\d{4})[-/.年] ?(\d{1,2})[-/.月] ?(\d{1,2})[.日]?")
_YEAR_LAST = re.compile(r"(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4}|\d\d)\.?")
_MONTH_LANGUAGES = ("en", "es", "pt", "fr", "de", "it", "nl")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_FIRST_SHORT_YEAR = 1969


def parse_dates(cells: Collection[str]) -> dict[str, datetime]:
    """The moment that each distinct cell names, in UTC unless it gives an offset.

    >>> [str(moment.date()) for moment in parse_dates(["01/02/2024", "13/02/2024", "5 Mar 2024"]).values()]
    ['2024-02-01', '2024-02-13', '2024-03-05']
    """
    day_first = _is_day_first(cells)
    return {cell: _moment(cell, day_first) for cell in cells}


def looks_like_date(cell: str, *, numbers_too: bool = False) -> bool:
    """Whether the cell is a date in either order. A bare number is taken for one only on request."""
    is_number = cell.strip().replace(".", "", 1).isdecimal()
    return (numbers_too or not is_number) and any(_days([cell], order) for order in (True, False))


def _is_day_first(cells: Collection[str]) -> bool:
    found = {cell: match for cell in cells if (match := _YEAR_LAST.match(cell.strip()))}
    for match in found.values():
        first, second = int(match[1]), int(match[3])
        if max(first, second) > 12:
            return first > 12
    unclear = [cell for cell, match in found.items() if match[2] != "." and int(match[1]) != int(match[3])]
    if not unclear:
        return True
    weekly = [order for order in (True, False) if len({day.weekday() for day in _days(found, order)}) == 1]
    if len(weekly) == 1:
        return weekly[0]
    raise BadCell(unclear[0], "may be day first or month first, and no other date shows which: write it as YYYY-MM-DD")


def _days(cells: Collection[str], day_first: bool) -> list[date]:
    try:
        return [_moment(cell, day_first).date() for cell in cells]
    except BadCell:
        return []


def _moment(cell: str, day_first: bool) -> datetime:
    try:
        moment = _spelled(cell.strip().lstrip("'"), day_first)
    except (ValueError, OverflowError):
        raise BadCell(cell, "is not a date like 2024-01-31") from None
    if not limits.EARLIEST_YEAR <= moment.year < limits.END_YEAR:
        raise BadCell(cell, f"is not a date between {limits.EARLIEST_YEAR} and {limits.END_YEAR}")
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _spelled(text: str, day_first: bool) -> datetime:
    if re.fullmatch(r"\d{4}-?W\d\d", text):
        raise ValueError("a week is not a day, though `fromisoformat` would give its Monday")
    if re.fullmatch(r"[2-7]\d{4}(\.\d+)?", text):
        return _SPREADSHEET_EPOCH + timedelta(days=float(text))
    if re.fullmatch(r"\d{9,10}(\.\d+)?", text):
        return to_datetime(float(text))
    if re.fullmatch(r"\d{12,13}", text) and text.endswith("000"):  # Milliseconds, as JSON often has.
        return to_datetime(int(text) / 1000)
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        clock = _CLOCK.search(text[:80])
    if not clock:
        return datetime.combine(_day(text, day_first), time())
    hour = int(clock[1]) % 12 + 12 * (clock[4].lower() == "pm") if clock[4] else int(clock[1])
    of_day = time.fromisoformat(f"{hour:02}:{clock[2]}:{clock[3] or '00'}{clock[5] or ''}")
    return datetime.combine(_day(text[: clock.start()], day_first), of_day)


def _day(text: str, day_first: bool) -> date:
    if match := _YEAR_FIRST.fullmatch(text):
        return date(*map(int, match.groups()))
    if match := _YEAR_LAST.fullmatch(text):
        day, month = (match[1], match[3]) if day_first else (match[3], match[1])
        return date(_year(match[4]), int(month), int(day))
    day, year = sorted(re.findall(r"\d+", text), key=lambda digits: len(digits) == 4)
    # The month is the last word that can be one: "mar." is also a weekday.
    *_, number = (_months()[word] for word in re.findall(r"[^\W\d]+", text.lower()) if word in _months())
    return date(_year(year), number, int(day))


def _year(digits: str) -> int:
    return int(digits) if len(digits) > 2 else _FIRST_SHORT_YEAR + (int(digits) - _FIRST_SHORT_YEAR) % 100


@cache
def _months() -> dict[str, int]:
    from babel.dates import get_month_names

    return {
        name.lower().rstrip("."): number
        for language in _MONTH_LANGUAGES
        for names in (get_month_names("wide", locale=language), get_month_names("abbreviated", locale=language))
        for number, name in names.items()
    }
