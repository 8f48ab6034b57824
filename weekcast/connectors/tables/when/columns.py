"""Which columns say when."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from weekcast.connectors.tables.cells import heading_key, is_missing, looks_like_number
from weekcast.connectors.tables.table import Table, listed
from weekcast.connectors.tables.vocabulary import entries, heading_kind, is_label, is_total, preference, stage, words
from weekcast.connectors.tables.when.labels import RANGE, Form, form_of, is_spelled, week_number, years
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.weeks import Calendar

Edge = Literal["start", "end"]

_KINDS = ("week", "year", "season", "month", "start", "end", "date")
_OWN_CALENDAR = {Calendar.MMWR: re.compile("mmwr"), Calendar.ISO: re.compile("^iso|iso$|^kw$|kalenderwoche")}
_MOST_COLUMNS = 60
"""Further to the right, only a known heading makes a column say when."""
_NEARBY = 6
_MOST_NOTES = 200


class Dated(NamedTuple):
    column: int
    edge: Edge | None
    """Which end of its week the heading says that a date is."""


@dataclass(frozen=True)
class WhenColumns:
    weeks: list[int]
    """Labels or week numbers. The first is read, and the others check it."""
    year: int | None
    """The year or season of week numbers."""
    dates: list[Dated]
    others: set[int]
    """Further columns that say when, and so hold no values."""

    @property
    def used(self) -> list[int]:
        year = [] if self.year is None else [self.year]
        return [*self.weeks[:1], *year, *(one.column for one in self.dates)]

    @property
    def all(self) -> set[int]:
        return {*self.weeks, *self.used, *self.others}


def own_calendar(heading: str) -> Calendar | None:
    return next((own for own, sign in _OWN_CALENDAR.items() if sign.search(heading_key(heading))), None)


def timed_columns(table: Table, taken: Collection[int] = ()) -> dict[int, Form]:
    """The columns whose cells say when, best heading first. Plain numbers count only under a heading that says so."""
    found: dict[int, Form] = {}
    whole_at = len(table.header)  # The first column that gives a week by itself.
    for column, heading in enumerate(table.header):
        kind = heading_kind(heading)
        if column in taken or kind not in (*_KINDS, "issued", None) or (not kind and column >= _MOST_COLUMNS):
            continue
        cells, kinds = table.sample(column), {kind} if kind else {heading_kind(word) for word in words(heading)}
        form = form_of(cells, trusted=bool(kind or "date" in kinds))
        if form == "season" and not kinds.isdisjoint({"week", "month"}) and "season" not in kinds:
            form = "label"
        is_plain = all(map(looks_like_number, cells))
        if is_plain and not kind and column and form_of([heading]):
            continue  # A week's or a season's values.
        if is_plain and kind != "issued" and column > whole_at + _NEARBY:
            continue  # A signal may be called `day` or `year`.
        fits = {
            "label": not is_plain or not kinds.isdisjoint({"week", "date", "month", "issued"}) or column == 0,
            "number": kind == "week" or ("week" in kinds and column < 4) or all(map(is_spelled, cells)),
            "year": not kinds.isdisjoint({"year", "season", "date"}),
            "season": any(re.search(r"\d{4}", cell) for cell in cells) or not kinds.isdisjoint({"year", "season"}),
            "date": True,
        }
        if form and fits[form] and stage(heading, "never") is None:
            found[column] = form
            if form in ("label", "date") and kind in _KINDS:
                whole_at = min(whole_at, column)
    # Under a heading such as `cases this week`, small numbers are weeks only if nothing else is.
    weekly = [at for at, form in found.items() if form in ("label", "number", "date")]
    unsure = [at for at in weekly if found[at] == "number" and not heading_kind(table.header[at])]
    for at in unsure[len(unsure) == len(weekly) :]:
        del found[at]
    if not weekly:
        beside = (at + 1 for at, form in list(found.items()) if form in ("year", "season"))
        found |= {at: "number" for at in beside if at not in taken and _runs_through_weeks(table, at)}
    return dict(sorted(found.items(), key=lambda pair: preference(table.header[pair[0]])))


def has_weeks(table: Table) -> bool:
    """Whether weeks or days run down the page or across it."""
    is_across = form_of(table.header[1:]) is not None
    return len(table.rows) > 0 and (
        is_across or not {"label", "number", "date"}.isdisjoint(timed_columns(table).values())
    )


def when_columns(table: Table, calendar: Calendar, given: Mapping[str, list[int]]) -> WhenColumns:
    """`given` has the columns whose roles are settled. A week or date that is given is read alone."""
    if not len(table.rows):
        raise WeekcastError(f"{table.source}: the table has a header and no rows")
    timed = timed_columns(table, {column for columns in given.values() for column in columns})
    edges: dict[str, Edge | None] = {"week": None, "date": None, "start": "start", "end": "end"}
    named = {column: edge for role, edge in edges.items() for column in given.get(role, ())}
    forms = {column: form_of(table.sample(column), trusted=True) or "date" for column in named}
    forms = forms or _candidates(table, calendar, timed)
    year = next(iter(given.get("year") or _year_columns(table, calendar, timed)), None)
    numbers = [column for column, form in forms.items() if form == "number"]
    labels = [column for column, form in forms.items() if form in ("label", "season")]
    dates = [Dated(at, named.get(at) or _edge(table, at)) for at, form in forms.items() if form == "date"]
    weeks = labels + numbers if labels or year is not None or not dates else []
    if not weeks and not dates:
        raise _no_weeks(table)
    if not named and not table.is_private and any(form_of([table.header[at]]) == forms[at] for at in forms):
        raise WeekcastError(f"{table.source}: the table has no header: add a first row such as week,value")
    if weeks and not labels and year is None:
        raise WeekcastError(
            f"{table.source}: column `{table.header[weeks[0]]}` has week numbers, and no column has their years: "
            "give --map year=COLUMN, or the year itself, such as --map year=2024"
        )
    dates.sort(key=lambda one: one.edge is None)
    pair = [one for one in dates[1:] if one.edge and one.edge != dates[0].edge]
    first = min(weeks + [one.column for one in dates])
    beside = {at for at, heading in enumerate(table.header[: first + 3]) if heading_kind(heading) in _KINDS}
    others = {at for at in beside if at < first or heading_kind(table.header[at]) == "month"}
    return WhenColumns(weeks, None if labels or not weeks else year, dates[:1] + pair[:1], others | set(timed))


def with_year(table: Table, year: str | None, weeks: list[int]) -> tuple[Table, str | None]:
    """The table with a column for the year or season that the user gave, or that a title such as `Year: 2024` gives.

    `year` may instead be the heading of a column. `weeks` has the column of weeks, if that is settled.
    """
    if year is None:
        found = {match for title in table.titles if (match := _year_in(title))}
        if len(found) != 1 or {*timed_columns(table).values(), *(form_of(table.sample(at)) for at in weeks)} != {
            "number"
        }:
            return table, None
        year = found.pop()
    elif year in table.header or not years(year := year.removeprefix("=")):
        return table, year
    return table.with_columns({f"(year {year})": [year] * len(table.rows)}), f"(year {year})"


def without_notes(table: Table, column: int) -> Table:
    """Drop a row of units under the header, notes at the end, and rows of totals or of an unknown week."""
    texts = table.coded(column)
    unknown = texts.array(lambda text: is_label(text, "unknown"), bool)
    kept = ~(unknown | texts.array(is_total, bool))
    last = len(kept) - 1
    kept[0] &= not (last and _is_note(table.rows[0].tolist(), column))
    for row in range(last, max(0, last - _MOST_NOTES), -1):
        if kept[row] and not _is_note(table.rows[row].tolist(), column):
            break
        kept[row] = False
    if not kept.any():
        raise WeekcastError(f"{table.source}: no row has a week in column `{table.header[column]}`")
    if unknown.any():
        table = replace(table, notes=(*table.notes, f"rows of an unknown week, left out: {np.sum(unknown):,}"))
    return table.only(kept)


def _runs_through_weeks(table: Table, column: int) -> bool:
    """Whether a column with an unknown heading has nearly every number from 1 to 52, and nothing else."""
    if column >= len(table.header) or len(cells := table.coded(column).values) > 60:
        return False
    numbers = {week_number(cell) for cell in cells if not is_missing(cell)}
    return None not in numbers and len(numbers) > 45


def _candidates(table: Table, calendar: Calendar, timed: dict[int, Form]) -> dict[int, Form]:
    """The columns that may give a row's own week, and not the date of its report."""
    found = {at: form for at, form in timed.items() if form in ("label", "number", "date")}
    found = {at: form for at, form in found.items() if heading_kind(table.header[at]) not in ("issued", "season")}
    if any(form != "label" or heading_kind(table.header[at]) != "month" for at, form in found.items()):
        found = {at: form for at, form in found.items() if form != "label" or heading_kind(table.header[at]) != "month"}
    own = {at: form for at, form in found.items() if heading_kind(h := table.header[at]) or stage(h, "report") is None}
    return {at: found[at] for at in _of_calendar(table, calendar, own or found)}


def _year_columns(table: Table, calendar: Calendar, timed: dict[int, Form]) -> list[int]:
    found = _of_calendar(table, calendar, [at for at, form in timed.items() if form in ("year", "season")])
    return sorted(found, key=lambda at: (timed[at] != "year", own_calendar(table.header[at]) is None))


def _of_calendar(table: Table, calendar: Calendar, columns: Collection[int]) -> list[int]:
    """A table may give its weeks in both calendars."""
    owns = {at: own_calendar(table.header[at]) for at in columns}
    return [at for at, own in owns.items() if own in (None, calendar) or calendar not in owns.values()]


def _edge(table: Table, column: int) -> Edge | None:
    heading = table.header[column]
    if any(map(RANGE.search, table.sample(column))):
        return "start"
    edges: tuple[Edge, Edge] = ("start", "end")
    for edge in edges:
        if heading_kind(heading) == edge or not entries("words", edge).keys().isdisjoint(words(heading)):
            return edge
    key = heading_key(heading)
    return "start" if re.search("start|begin", key) else "end" if re.search("weekend|enddate", key) else None


def _no_weeks(table: Table) -> WeekcastError:
    for column, heading in enumerate(table.header):
        if heading_kind(heading) == "month":
            return WeekcastError(f"{table.source}: column `{heading}` holds months, and weekcast needs weeks or days")
        if heading_kind(heading) in ("week", "start", "end", "date") and (cells := table.sample(column)):
            return table.cell_error(
                table.coded(column).first_row(cells[0]), column, "is not a week or a date; a month will not do"
            )
    problem = "no column holds weeks or dates (months and years will not do): name one with --map week=COLUMN"
    return WeekcastError(f"{table.source}: {problem}; it has {listed(table.header)}")


def _year_in(title: str) -> str | None:
    """
    >>> _year_in("Período:2023"), _year_in("ILI in season 2023/24"), _year_in("Updated in 2024"), _year_in("2022")
    ('2023', '2023/24', None, '2022')
    """
    match = re.search(r"(?:^|(\w+)\W+)(\d{4}(?:[-/–]\d{2,4})?)\W*$", title[:200])
    is_period = match and (not match[1] or heading_key(match[1]) in entries("words", "period"))
    return match[2] if match and is_period and years(match[2]) else None


def _is_note(row: list[str], column: int) -> bool:
    filled = [cell.strip() for cell in row if cell.strip()]
    if not filled or form_of([row[column]], trusted=True):
        return not filled
    if is_total(filled[0]):
        return True
    return not filled[0][0].isdigit() and not any(re.fullmatch(r"[\d.,]+", cell) for cell in filled)
