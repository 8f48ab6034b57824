"""One language's phrases, numbers and dates. The phrases are in `languages/`, and the formats are Unicode CLDR's."""

import math
import tomllib
from collections.abc import Iterable
from datetime import date
from functools import lru_cache
from pathlib import Path
from typing import Any

from babel import Locale, UnknownLocaleError, dates, lists, numbers
from markupsafe import Markup

from weekcast.schemas.errors import Misuse
from weekcast.schemas.times import to_datetime
from weekcast.schemas.weeks import Calendar

MISSING = "–"
PHRASES = Path(__file__).with_name("languages")
_MOST_DECIMALS = 9


def is_missing(value: float | None) -> bool:
    return value is None or not math.isfinite(value)


def decimals_for(size: float) -> int:
    """Enough for three digits of a number of this size.

    >>> [decimals_for(size) for size in (1234, 12.34, 0.01234, 0)]
    [0, 1, 4, 0]
    """
    return next((n for n in range(_MOST_DECIMALS) if abs(size or 100) * 10**n >= 99.5), _MOST_DECIMALS)


class Language:
    """`tag` is a language, perhaps with the country whose way of writing numbers is wanted.

    >>> Language("de").number(12345.678, 1), Language("es-MX").number(12345.678, 1)
    ('12.345,7', '12,345.7')
    """

    def __init__(self, tag: str) -> None:
        known = sorted(path.stem for path in PHRASES.glob("*.toml"))
        try:
            self.locale = Locale.parse(tag.replace("_", "-"), sep="-")
            self.code = known[known.index(self.locale.language)]
        except (ValueError, UnknownLocaleError):
            raise Misuse(f"--language: use {', '.join(known)}, or one of these with a country, as in es-MX") from None
        self._phrases: dict[str, Any] = tomllib.loads((PHRASES / f"{self.code}.toml").read_text("utf-8"))
        group, point = numbers.get_group_symbol(self.locale), numbers.get_decimal_symbol(self.locale)
        self._symbols = str.maketrans({",": group, ".": point, "-": "−"})
        self._percent = numbers.format_percent(0, locale=self.locale).replace("0", "{}")

    def has(self, key: str) -> bool:
        table, _, name = key.partition(".")
        return name in self._phrases[table]

    def phrase(self, key: str, count: float = 0) -> str:
        """The phrase at `table.name`. One with a singular and a plural has the form that suits `count`."""
        table, _, name = key.partition(".")
        found = self._phrases[table][name]
        return found if isinstance(found, str) else found[self.locale.plural_form(count) != "one"]

    def say(self, key: str, /, count: float | None = None, **values: object) -> str:
        """The phrase with its blanks filled. The result is plain text.

        >>> ENGLISH.say("national.more_regions", count=1200)
        'The CSV lists 1,200 more regions.'
        """
        return self.phrase(key, count or 0).format(count=self.number(count, 0), **values)

    def html(self, key: str, /, **values: object) -> Markup:
        """As `say`, for values that hold markup. All other text is escaped."""
        return Markup.escape(self.phrase(key)).format(**values)

    def number(self, value: float | None, decimals: int | None = None) -> str:
        """By default whole from 100 up, and with up to three significant digits below.

        >>> [ENGLISH.number(value) for value in (12345.6, 1.2345, 0.000012345, 7, None)], ENGLISH.number(2, 2)
        (['12,346', '1.23', '0.0000123', '7', '–'], '2.00')
        """
        if value is None or is_missing(value):
            return MISSING
        text = f"{value:z,.{decimals_for(value) if decimals is None else decimals}f}"
        return (text.rstrip("0").rstrip(".") if decimals is None and "." in text else text).translate(self._symbols)

    def signed(self, value: float, decimals: int | None = None) -> str:
        text = self.number(value, decimals)
        return f"+{text}" if value > 0 and text != self.number(0, decimals) else text

    def between(self, low: float, high: float, decimals: int | None = None) -> str:
        """A range. One whose ends would print alike is a single number.

        >>> ENGLISH.between(1, 2.5, 1), ENGLISH.between(5.5, 5.52, 1), ENGLISH.between(4, 4, 0)
        ('1.0 to 2.5', 'about 5.5', '4')
        """
        first, last = self.number(low, decimals), self.number(high, decimals)
        if first == last:
            return first if low == high else self.say("number.about", value=first)
        return self.say("number.range", first=first, last=last)

    def percent(self, fraction: float | None, decimals: int = 0, signed: bool = False) -> str:
        """
        >>> ENGLISH.percent(0.256), ENGLISH.percent(0.256, 1, signed=True), ENGLISH.percent(float("nan"))
        ('26%', '+25.6%', '–')
        """
        if fraction is None or is_missing(fraction):
            return MISSING
        return self._percent.format((self.signed if signed else self.number)(100 * fraction, decimals))

    def chance(self, probability: float) -> str:
        """The quantiles say nothing beyond 1% and 99%, so nothing is called certain."""
        if 0.01 <= probability <= 0.99:
            return self.percent(probability)
        key, bound = ("number.under", 0.01) if probability < 0.01 else ("number.over", 0.99)
        return self.say(key, value=self.percent(bound))

    def listed(self, names: Iterable[str]) -> str:
        return lists.format_list(list(names), locale="en_GB" if self.code == "en" else self.locale)

    @lru_cache(maxsize=8_192)  # noqa: B019, since a process has few languages and keeps them.
    def day(self, day: date | float, form: str = "full") -> str:
        """`form` names a pattern under `[date]`.

        >>> ENGLISH.day(0.0), ENGLISH.day(0.0, "short")
        ('1 January 1970', '1 Jan')
        """
        day = day if isinstance(day, date) else to_datetime(day).date()
        return dates.format_date(day, self.phrase(f"date.{form}"), self.locale)

    def week(self, week: int, calendar: Calendar) -> str:
        """
        >>> [ENGLISH.week(Calendar.ISO.parse(week), Calendar.ISO) for week in ("2015-W06", "2015-W05", "2015-W01")]
        ['2 to 8 February 2015', '26 January to 1 February 2015', '29 December 2014 to 4 January 2015']
        """
        return self.days(calendar.first_day(week), calendar.last_day(week))

    def days(self, first: date, last: date) -> str:
        form = "full" if first.year != last.year else "in_year" if first.month != last.month else "in_month"
        return self.say("date.range", first=self.day(first, form), last=self.day(last))


ENGLISH = Language("en")
