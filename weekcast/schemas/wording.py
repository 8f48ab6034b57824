"""Numbers, spans and lists as messages and pages give them."""

from collections.abc import Sequence
from math import isnan

from weekcast.schemas.series import Series
from weekcast.schemas.strata import shown_signal, with_stratum
from weekcast.schemas.times import DAY_SECONDS, HOUR_SECONDS


def amount(value: float) -> str:
    """Whole from 100 up, and with three significant digits below.

    >>> amount(12345.6), amount(0.04321), amount(7.0)
    ('12,346', '0.0432', '7')
    """
    return f"{value:z.3g}" if abs(value) < 100 else f"{value:,.0f}"


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "alert"), counted(1200, "bad record")
    ('1 alert', '1,200 bad records')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def first_few(names: Sequence[str], most: int) -> str:
    """
    >>> first_few(["a", "b"], 2), first_few(["a", "b", "c"], 2)
    ('a, b', 'a, b and 1 more')
    """
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def shortened(text: str, most_chars: int) -> str:
    """
    >>> shortened("influenza", 9), shortened("influenza", 6)
    ('influenza', 'influ…')
    """
    return text if len(text) <= most_chars else f"{text[: most_chars - 1]}…"


def table_cell(value: float, form: str) -> str:
    """
    >>> table_cell(0.914, ".0%"), table_cell(float("nan"), ".2f")
    ('91%', '-')
    """
    return "-" if isnan(value) else format(value, form)


def series_name(series: Series) -> str:
    """
    >>> series_name(Series("flu", "IT")), series_name(Series("flu", "IT", "0-4"))
    ('flu in IT', 'flu (0-4) in IT')
    """
    return f"{shown_signal(with_stratum(series.target, series.stratum))} in {series.region}"


def duration(seconds: float) -> str:
    """
    >>> duration(20), duration(3 * 3600), duration(9 * 86400)
    ('under a minute', '3 hours', '9 days')
    """
    for size, name in ((DAY_SECONDS, "days"), (HOUR_SECONDS, "hours"), (60, "minutes")):
        if seconds >= 2 * size:
            return f"{seconds // size:,.0f} {name}"
    return "a minute" if seconds >= 60 else "under a minute"


def chance(probability: float) -> str:
    """The quantiles say nothing beyond 1% and 99%, so nothing is called certain.

    >>> chance(0), chance(0.426), chance(1)
    ('under 1%', '43%', 'over 99%')
    """
    return "under 1%" if probability < 0.01 else "over 99%" if probability > 0.99 else f"{probability:.0%}"
