"""When a feed's entries were published. feedparser takes `03-12-2026` for a day in 2003, so it has the last turn."""

import calendar
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from weekcast.connectors.tables.cells import BadCell
from weekcast.connectors.tables.dates import parse_dates
from weekcast.schemas.errors import BadValue
from weekcast.schemas.times import parse_time

NO_DATE = "no date"
_FIELDS = ("published", "updated", "created")
_OFFSETS = {
    "-1000": "HST", "-0900": "AKST", "-0800": "PST AKDT", "-0700": "MST PDT", "-0600": "CST MDT",
    "-0500": "EST CDT COT PET", "-0400": "EDT CLT VET", "-0300": "BRT ART CLST UYT ADT", "+0000": "UT UTC GMT Z WET",
    "+0100": "CET MEZ BST WEST WAT", "+0200": "CEST MESZ EET CAT SAST", "+0300": "EEST MSK EAT TRT", "+0500": "PKT",
    "+0530": "IST", "+0545": "NPT", "+0700": "ICT WIB", "+0800": "HKT SGT MYT PHT AWST WITA", "+0900": "JST KST WIT",
    "+0930": "ACST", "+1000": "AEST", "+1030": "ACDT", "+1100": "AEDT", "+1200": "NZST", "+1300": "NZDT",
}  # fmt: skip
"""Of the names that several zones share, CST is North America's, as in RFC 822, BST is Britain's and IST India's."""
_ZONES = {name: offset for offset, names in _OFFSETS.items() for name in names.split()}
_OWN_ZONES = {
    "CST": {"CN": "+0800", "TW": "+0800", "MO": "+0800", "CU": "-0500"}, "CDT": {"CU": "-0400"}, "BST": {"BD": "+0600"},
    "IST": {"IE": "+0100", "IL": "+0200"}, "PST": {"PH": "+0800"}, "MST": {"MY": "+0800"},
}  # fmt: skip
"""What those names mean in a feed that is given one of these countries as its region."""
_ZONED = re.compile(r"(.*?\d:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m\b)?) *((?:[^\W\d]|[-+(]).*?)( \d{4})?", re.IGNORECASE)
"""A time, its zone, and any year that follows."""
_OFFSET = re.compile(r"(?:UTC?|GMT)? ?([+-])(\d\d?)(?::?(\d\d))?\b", re.IGNORECASE)
_DAY_AND_MONTH = re.compile(r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?\d\d")
_MILLISECONDS = re.compile(r"(\d{10})\d{3}")
_DAY_FIRST, _MONTH_FIRST = "31/01/2000", "01/31/2000"
_DAY_FIRST_LANGUAGES = re.compile(r"en-(gb|ie|au|nz|in)|(es|pt|fr|de|it|nl|ru|ar|id|tr|hi)\b(?!-(us|ca))")


class EntryDates:
    """Reads the dates of one feed, and counts what it could not read."""

    def __init__(self, entries: Sequence[Any], language: str, country: str | None) -> None:
        self._country = country or ""
        self._order = _order([text for entry in entries for text in _texts(entry).values()], language.lower())
        self.problems: Counter[str] = Counter()

    def time_of(self, entry: Any) -> float | None:
        # Drupal puts the exact time in an element inside the date, whose own text is ambiguous.
        if isinstance(exact := entry.get("time"), dict) and not entry.get("published_parsed"):
            with suppress(BadValue):
                return parse_time(exact.get("datetime"))
        problem = NO_DATE
        for field, text in _texts(entry).items():
            written, zone = self._without_zone(text)
            try:
                moment = parse_dates([written, *self._order])[written]
                return (moment.replace(tzinfo=zone) if zone else moment).timestamp()
            except BadCell as error:
                problem = f"a date that cannot be read, such as `{text[:40]}`"
                if "month first" in str(error):
                    problem = f"a date that may be day first or month first, such as `{text[:40]}`"
            # It knows a few more spellings with the month's name.
            if (parsed := entry[f"{field}_parsed"]) and str(parsed.tm_year) in text and re.search(r"[^\W\dTZ]", text):
                return float(calendar.timegm(parsed))
        like = next((known for known in self.problems if known.partition("`")[0] == problem.partition("`")[0]), problem)
        self.problems[like] += 1
        return None

    def _without_zone(self, text: str) -> tuple[str, tzinfo | None]:
        if whole := _MILLISECONDS.fullmatch(text):
            return whole[1], None
        if not (found := _ZONED.fullmatch(text)) or found[2].upper() in ("AM", "PM"):
            return text, None
        written, name = f"{found[3] or ''} {found[1]}".strip(), found[2].strip("()")
        known = _OWN_ZONES.get(name.upper(), {}).get(self._country) or _ZONES.get(name.upper(), name)
        with suppress(ValueError, KeyError, OSError):
            if offset := _OFFSET.match(known):
                return written, datetime.strptime(f"{offset[1]}{offset[2]:0>2}{offset[3] or '00'}", "%z").tzinfo
            return written, ZoneInfo(name)
        self.problems[f"the unknown time zone `{name[:40]}`, so they count on the date that they give"] += 1
        return written, UTC


def _texts(entry: Any) -> dict[str, str]:
    # Through `dict`, since an entry answers for a missing `updated` with its `published`.
    return {field: text.strip()[:100] for field in _FIELDS if (text := dict(entry).get(field))}


def _order(dates: Sequence[str], language: str) -> list[str]:
    """A date that shows whether the feed puts the day or the month first, if its other dates or its language tell."""
    for found in filter(None, map(_DAY_AND_MONTH.match, dates)):
        if max(first := int(found[1]), int(found[2])) > 12:
            return [_DAY_FIRST if first > 12 else _MONTH_FIRST]
    return [_DAY_FIRST] if _DAY_FIRST_LANGUAGES.match(language) else []
