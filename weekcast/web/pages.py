"""HTML pages from the templates in `templates/`. Every value is escaped unless it is `Markup`, as charts are."""

import math

from jinja2 import Environment, PackageLoader, StrictUndefined

from weekcast.schemas.times import format_time
from weekcast.schemas.wording import amount, chance, duration
from weekcast.web.words import day_name, source_name, week_days

MISSING = "–"


def is_missing(value: float | None) -> bool:
    return value is None or not math.isfinite(value)


def format_number(value: float | None, decimals: int | None = None) -> str:
    """A number for people to read: by default whole from 100 up, and with three significant digits below.

    >>> [format_number(value) for value in (12345.6, 1.2345, 0.00012345, 7, None)], format_number(2, decimals=2)
    (['12,346', '1.23', '0.000123', '7', '–'], '2.00')
    """
    if value is None or is_missing(value):
        return MISSING
    return amount(value) if decimals is None else f"{value:z,.{decimals}f}"


def format_percent(fraction: float | None, decimals: int = 0) -> str:
    """A fraction as a percentage.

    >>> format_percent(0.256), format_percent(0.256, 1), format_percent(float("nan"))
    ('26%', '25.6%', '–')
    """
    return MISSING if is_missing(fraction) else f"{fraction:z,.{decimals}%}"


environment = Environment(
    loader=PackageLoader("weekcast.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
environment.filters.update(number=format_number, percent=format_percent, chance=chance, source=source_name)
environment.filters.update(day=day_name, days=week_days, duration=duration, time=format_time)


def render(template: str, /, **values: object) -> str:
    """The page that a template makes of `values`. One that extends `base.html` needs a `title`."""
    return environment.get_template(template).render(values)
