"""Turn tables in which something runs across the page into tables with one value in each row."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from weekcast.connectors.tables.regions import Clues, UnclearPlaces, iso_codes
from weekcast.connectors.tables.table import Table
from weekcast.connectors.tables.vocabulary import heading_kind, is_age_group, is_label, is_total
from weekcast.connectors.tables.when.columns import timed_columns
from weekcast.connectors.tables.when.labels import Form, form_of, is_spelled, week_number, years
from weekcast.connectors.tables.when.seasons import wraps
from weekcast.schemas.errors import WeekcastError

Given = dict[str, list[str]]
"""The headings of the columns whose roles are settled. An empty list says that no column has the role."""

CELLS = "(cells)"
"""The heading of the values that stood across."""

_DELAY = re.compile(r"(?:[^\W\d]+[ _.]?)??(>=?|≥)? ?(-?\d{1,3})(\+|_?plus)? ?(w|wk|weeks?|d|days?)?", re.IGNORECASE)
_MONTHS = 12


def time_down(table: Table, given: Given, increments: bool, is_official: bool) -> tuple[Table, Given]:
    """With a row for each week, season, delay or issue that had a column."""
    if not len(table.rows):
        return table, given
    down = timed_columns(table)
    named = {table.require(heading) for role, headings in given.items() if role != "year" for heading in headings}
    across: dict[Form | None, list[int]] = {}
    for at, heading in enumerate(table.header):
        if at not in down and at not in named and any(map(str.isdigit, heading)):
            across.setdefault(form_of([heading]), []).append(at)
    seasons = sorted(across.get("season", []) + across.get("year", []))
    labels, dates = across.get("label", []), across.get("date", [])
    forms = {*down.values(), *(form_of(table.sample(table.require(h))) for h in given.get("week", ()))}
    has_weeks = not forms.isdisjoint({"label", "date"}) or (
        "number" in forms and not forms.isdisjoint({"year", "season"})
    )
    if "value" in given:
        return _one_season(table, given, has_weeks)
    if has_weeks:
        if is_official and len(dates + labels) > 1 and not any(form_of([table.header[at]]) for at in down):
            return melted(table, given, dates + labels, "issued")
        delays = [at for at, heading in enumerate(table.header) if at not in down and delay_of(heading) is not None]
        return melted(table, given, delays, "delay") if increments and len(delays) > 1 else (table, given)
    if seasons and (weeks := _week_numbers(table, given, down)) is not None:
        table, given = _named(table, given, weeks)
        _check_seasons(table, [table.header[at] for at in seasons], table.coded(weeks).values)
        return melted(table, given, seasons, "year")
    if len(labels) > 1:  # The week 2011-12 also reads as a season.
        return melted(table, given, sorted(labels + across.get("season", [])), "week")
    if len(dates) > 1:
        return melted(table, given, dates, "date")
    if _are_weeks(table, numbers := across.get("number", [])):
        return melted(*_with_year_column(table, given), numbers, "week")
    return table, given


def labels_down(table: Table, given: Given, columns: Sequence[int], clues: Clues) -> tuple[Table, Given]:
    """With a row for each region or age group, if that is what these columns of numbers are headed by."""
    headings = [table.header[at] for at in columns]
    parts = [heading for heading in headings if not is_total(heading) and not is_label(heading, "unknown")]
    if len(headings) < 2 or not parts or len(set(headings)) < len(headings):
        return table, given
    if all(map(is_age_group, parts)):
        return melted(table, given, columns, "stratum")
    if "region" in given or any(heading_kind(heading) in ("region", "country") for heading in table.header):
        return table, given
    try:
        is_regions = len(iso_codes(parts, clues)) >= max(2, 0.8 * len(parts))
    except UnclearPlaces:
        is_regions = not any(map(str.isdecimal, parts))
    return melted(table, given, columns, "region") if is_regions else (table, given)


def melted(table: Table, given: Given, columns: Sequence[int], role: str) -> tuple[Table, Given]:
    """A row for each filled cell of these columns, with its heading in a new column that has the role."""
    headings = np.array([table.header[at] for at in columns], dtype=object)
    name = f"({headings[0]} … {headings[-1]})"
    kept = sorted(set(range(len(table.header))) - set(columns))
    cells = table.rows[:, columns]
    is_filled = cells != ""
    if not any(character.isdigit() for cell in table.rows[0] for character in cell) and "" in table.rows[0, kept]:
        is_filled[0] = False  # A row of units.
    rows, places = np.nonzero(is_filled)
    if not len(rows):
        raise WeekcastError(f"{table.source}: every value is missing")
    narrow = replace(table, header=[table.header[at] for at in kept], rows=table.rows[:, kept]).only(rows)
    long = narrow.with_columns({name: headings[places], CELLS: cells[rows, places]})
    long = replace(long, stood_under={len(kept) + 1: len(kept)})
    return long, given | {role: [*given.get(role, []), name] if role == "stratum" else [name], "value": [CELLS]}


def delay_of(heading: str) -> tuple[int, str] | None:
    """How late a triangle's column is, and `w`, `d` or nothing for its unit.

    >>> [delay_of(heading) for heading in ("value_-1w", "value_>10w", "d3", "delay 4+", "covid19 tests")]
    [(-1, 'w'), (11, 'w'), (3, ''), (4, ''), None]
    """
    if not (match := _DELAY.fullmatch(heading.strip().removesuffix(".0"))):
        return None
    return int(match[2]) + (match[1] == ">"), (match[4] or "")[:1].lower()


def _one_season(table: Table, given: Given, has_weeks: bool) -> tuple[Table, Given]:
    """If the user chose a season's column as the values, its heading gives the years."""
    heading = table.header[table.require(*given["value"])]
    return table, given if has_weeks or "year" in given or not years(heading) else given | {"year": [f"={heading}"]}


def _week_numbers(table: Table, given: Given, down: dict[int, Form]) -> int | None:
    if given.get("week"):
        return table.require(*given["week"])
    first = 0 if form_of(table.sample(0)) == "number" and heading_kind(table.header[0]) is None else None
    return next((at for at, form in down.items() if form == "number"), first)


def _named(table: Table, given: Given, weeks: int) -> tuple[Table, Given]:
    """The column of weeks may have no heading."""
    header = [heading or "(week)" if at == weeks else heading for at, heading in enumerate(table.header)]
    if heading_kind(header[weeks]) is None and "week" not in given:
        _check_not_months(table, table.coded(weeks).values)
    return replace(table, header=header), given | {"week": [header[weeks]]}


def _check_seasons(table: Table, headings: list[str], cells: list[str]) -> None:
    numbers = [number for cell in cells if (number := week_number(cell))]
    single = next((heading for heading in headings if len(set(years(heading) or ())) == 1), None)
    if single and wraps(numbers):
        raise WeekcastError(
            f"{table.source}: the weeks run over New Year, and column `{single}` names one year: "
            "head it with its season, such as 2023/24"
        )


def _are_weeks(table: Table, columns: list[int]) -> bool:
    """Headings such as `Week 1`, or plain numbers that count on."""
    headings = [table.header[at] for at in columns]
    if len(headings) < 2:
        return False
    if all(map(is_spelled, headings)):
        return True
    numbers = [week_number(heading) or 0 for heading in headings]
    if 3 * sum(new == old + 1 for old, new in pairwise(numbers)) < 2 * (len(numbers) - 1) or len(numbers) < 3:
        return False
    _check_not_months(table, headings)
    return True


def _check_not_months(table: Table, cells: list[str]) -> None:
    numbers = {week_number(cell) for cell in cells if not is_spelled(cell)} - {None}
    if numbers == set(range(1, _MONTHS + 1)):
        raise WeekcastError(
            f"{table.source}: 1 to 12 look like months: weekcast needs weeks, written as W1, W2 and so on"
        )


def _with_year_column(table: Table, given: Given) -> tuple[Table, Given]:
    """Beside weeks across, a first column of years needs no heading."""
    if "year" in given or form_of(table.sample(0)) not in ("year", "season") or heading_kind(table.header[0]):
        return table, given
    header = [table.header[0] or "(year)", *table.header[1:]]
    return replace(table, header=header), given | {"year": header[:1]}
