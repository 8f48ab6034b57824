"""CDC's weekly NNDSS tables: the cases of notifiable diseases notified in each week."""

import re

from weekcast.connectors.tables.publishers.publisher import Publisher
from weekcast.connectors.tables.regions import iso_regions
from weekcast.connectors.tables.series import Figure, Key, long_series
from weekcast.connectors.tables.week_column import Weeks
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.weeks import Calendar

_CURRENT_WEEK = re.compile(r"(.*?)[\W_]*current[\W_]*week\W*", re.IGNORECASE)
_NO_CASES = "-"
"""Every other flag (not reportable, unavailable, not published) leaves the value missing."""


def _read(when: Weeks, column: str | None) -> dict[Key, list[Figure]]:
    table = when.table
    areas = table.texts(table.require("reporting area"))
    codes = iso_regions({area.title() for area in areas}, country="US")
    chosen = (
        [table.require(column)]
        if column
        else [at for at, heading in enumerate(table.header) if _CURRENT_WEEK.fullmatch(heading)]
    )
    if not chosen:
        raise WeekcastError(f"{table.source}: no column holds the current week's cases: choose one with --column")
    series: dict[Key, list[Figure]] = {}
    for at in chosen:
        heading, values = table.header[at], table.numbers(at)
        if (flags := table.find(f"{heading} flag")) is not None:
            values[[flag == _NO_CASES for flag in table.texts(flags)]] = 0
        # Older tables have columns for each disease; newer ones have rows, and name it under `Label`.
        label, current = table.find("label"), _CURRENT_WEEK.fullmatch(heading)
        diseases = [current[1] if current else heading] * len(areas) if label is None else table.texts(label)
        targets = {disease: _target(disease) for disease in set(diseases)}
        keys = [(targets[disease], codes[area.title()]) for disease, area in zip(diseases, areas, strict=True)]
        series |= long_series(when, Calendar.MMWR, keys, values)
    return series


def _target(disease: str) -> str:
    """
    >>> _target("Lyme disease"), _target("Meningococcal disease, invasive§")
    ('lyme', 'meningococcal-invasive')
    """
    return "-".join(word for word in re.findall(r"[a-z0-9]+|[<≥]", disease.lower()) if word != "disease")


NNDSS = Publisher("CDC NNDSS", Calendar.MMWR, ("reporting area", "mmwr week"), _read)
