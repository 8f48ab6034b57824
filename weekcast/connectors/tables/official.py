"""Tables of official figures: a publisher's own, or any table of weeks and values."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from msgspec import structs

from weekcast.connectors.tables import roles, totals
from weekcast.connectors.tables.absent import with_zeros
from weekcast.connectors.tables.across import delay_of
from weekcast.connectors.tables.coded import Mask
from weekcast.connectors.tables.damage import checked
from weekcast.connectors.tables.formats import open_table
from weekcast.connectors.tables.issue_dates import with_issues
from weekcast.connectors.tables.keys import Key
from weekcast.connectors.tables.plan import plan_of
from weekcast.connectors.tables.publishers import official_publisher
from weekcast.connectors.tables.running_week import running_week
from weekcast.connectors.tables.selection import KeptRows, given_by, select
from weekcast.connectors.tables.series import Figure, OfficialSeries, TableReading
from weekcast.connectors.tables.table import Table, listed
from weekcast.connectors.tables.totals import Issues
from weekcast.connectors.tables.values import UNDATED, Values, read_values, sorted_runs, weekly
from weekcast.connectors.tables.when.weeks import OtherCalendar, complete
from weekcast.models.contract import Figures
from weekcast.models.leaps import may_be_leap, newest_leap
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings.imports import TableOptions
from weekcast.schemas.strata import stratum_order
from weekcast.schemas.weeks import Calendar

_PLAIN = TableOptions()
_RECENT_ISSUES, _MOST_LEAPS = 8, 5


def read_official(
    path: Path | Table,
    calendar: Calendar,
    target: str | None = None,
    region: str | None = None,
    column: str | None = None,
) -> list[Figure]:
    """The figures of one series. `target` and `region` choose it; of several strata, it is the whole population."""
    table = open_table(path, TableOptions(column=column))
    found = read_official_series(table, calendar, column, TableOptions(target=target, region=region))
    found = [series for series in found if series.stratum is None] or found
    for flag, part in (("--target", "target"), ("--region", "region"), ("--where", "stratum")):
        if len(names := {str(getattr(series, part)) for series in found}) > 1:
            problem = f"it has several series; choose with {flag}: {listed(sorted(names))}"
            raise WeekcastError(f"{table.source}: {problem}")
    return found[0].figures


def read_official_series(
    path: Path | Table, calendar: Calendar, column: str | None = None, options: TableOptions = _PLAIN
) -> list[OfficialSeries]:
    """Every series in the file that has figures. `column` is the heading of the values."""
    options = structs.replace(options, column=column or options.column)
    return [series for series in official_in(open_table(path, options), calendar, options).logged() if series.figures]


def official_in(
    table: Table,
    calendar: Calendar,
    options: TableOptions = _PLAIN,
    *,
    may_be_mmwr: bool = False,
    renames: bool = True,
    made: float | None = None,
) -> TableReading[OfficialSeries]:
    """The series that `options` ask for, by target, region and stratum. One may have only `withdrawn` weeks.

    `may_be_mmwr` is for when nobody chose the calendar: dates that show MMWR weeks then raise `OtherCalendar`.
    Without `renames`, a table's only target keeps its own name. `made` is when the file was made, if known.
    """
    given, publisher = given_by(options), None if options.cases else official_publisher(table)
    if publisher:
        if publisher.calendar is not calendar:
            raise OtherCalendar(f"{table.source}: {publisher.name}", publisher.calendar)
        table, given = publisher.tidy(table, given)
        options = structs.replace(options, country=options.country or publisher.country)
    chosen = select(table, calendar, options, given, is_official=True)
    if options.target and not chosen.is_one_of_several:
        named = chosen.keys.map(
            lambda key: key._replace(target=options.target if renames else key.target or options.target)
        )
        chosen = replace(chosen, keys=named)
    if may_be_mmwr and chosen.weeks.own is Calendar.MMWR and calendar is not Calendar.MMWR:
        raise OtherCalendar(table.source, Calendar.MMWR)
    values = with_issues(checked(_values(chosen, calendar, options), options.increments), calendar, options)
    if options.cases:
        holds, issues = "cases counted", totals.counted(values, calendar, options)
    elif options.increments:
        holds, issues = "increments added up", totals.added_up(values, calendar)
    else:
        values = weekly(values, calendar, options.days)
        holds, (issues, notes) = "official figures", with_zeros(_issues(values), values, calendar, options)
        for note in notes:
            values = values.noting(note)
    is_unfinished = np.zeros(len(issues.weeks), bool)
    if (options.cases or options.increments) and (running := running_week(values, issues, calendar, options, made)):
        is_unfinished, values = running.holds, values.noting(running.note)
    chosen = values.chosen
    series = _series(issues, is_unfinished, chosen.weeks.tied or publisher is not None)
    known = issues.only(~np.isnan(issues.amounts))
    if not len(known.weeks):
        raise WeekcastError(f"{table.source}: every value is missing")
    holds += f" ({publisher.name})" if publisher else ""
    span = int(known.weeks.min()), int(known.weeks.max())
    plan = plan_of(chosen, holds, calendar, span, known.keys.values, options)
    plan = replace(plan, notes=[*plan.notes, *_leaps(series, calendar)])
    # A publisher's own columns are read in tidying its table, though they have no role afterwards.
    return TableReading(series, replace(plan, ignored=[]) if publisher else plan)


def _leaps(found: list[OfficialSeries], calendar: Calendar) -> list[str]:
    """A note on each of the first few series whose newest figure may be mistyped."""
    notes = []
    for series in found:
        newest = {week: value for week, _, value in series.figures[-_RECENT_ISSUES:]}
        if len(newest) < 2 or may_be_leap(*list(newest.values())[-2:]):
            figures = Figures.of([(week, issued or 0.0, value) for week, issued, value in series.figures])
            if leap := newest_leap(figures):
                name = " ".join(filter(None, (series.target, series.region, series.stratum)))
                notes.append(f"{name}{': ' * bool(name)}{leap.in_words(calendar)}: check that it is not mistyped")
    more = len(notes) - _MOST_LEAPS
    return notes[:_MOST_LEAPS] + [f"the same holds for {more:,} more series"] * (more > 0)


def _values(chosen: KeptRows, calendar: Calendar, options: TableOptions) -> Values:
    if options.cases:
        chosen = totals.dated_cases(chosen)
        if not chosen.roles.get("value"):
            return totals.cases_as_values(replace(chosen, weeks=complete(chosen.weeks, chosen.when, calendar)))
    if not chosen.roles.get("value"):
        table, candidates = chosen.table, roles.value_columns(chosen.table, chosen.used)
        if sum(bool((delay := delay_of(table.header[at])) and delay[1]) for at in candidates) > 2:
            raise WeekcastError(f"{table.source}: its columns look like delays: give --increments, or else --column")
        chosen = replace(
            chosen, roles=chosen.roles | {"value": [roles.value_column(table, candidates, options.target)]}
        )
    return read_values(chosen, chosen.roles["value"], calendar, options)


def _issues(values: Values) -> Issues:
    """An empty cell with no date of issue says nothing. Any other missing value says that there is no figure."""
    chosen, amounts = values.chosen, values.amounts[:, 0]
    is_silent = np.isnan(amounts) & (values.issued == UNDATED)
    is_silent[is_silent] = [not cell.strip() for cell in chosen.table.rows[is_silent, chosen.roles["value"][0]]]
    return Issues(chosen.keys, chosen.weeks.weeks, values.issued, amounts).only(~is_silent)


def _series(issues: Issues, is_unfinished: Mask, tied: bool) -> list[OfficialSeries]:
    """From issues in order of series, week and time."""
    starts_week = sorted_runs(issues.weeks, issues.keys.codes)[1]
    rows, is_missing = np.arange(len(starts_week)), np.isnan(issues.amounts)
    last_missing = np.maximum.reduceat(np.where(is_missing, rows, -1), np.flatnonzero(starts_week))
    is_withdrawn = rows <= last_missing[np.cumsum(starts_week) - 1]
    standing, withdrawn, unfinished = (
        _figures(issues.only(kept))
        for kept in (~is_withdrawn & ~is_unfinished, is_withdrawn & ~is_unfinished, is_unfinished & ~is_missing)
    )
    keys = sorted(issues.keys.values, key=lambda k: (k.target or "", k.region or "", stratum_order(k.stratum or "")))
    return [
        OfficialSeries(
            key.target,
            key.region,
            standing.get(key, []),
            tied,
            key.stratum,
            withdrawn.get(key, []),
            unfinished.get(key, []),
        )
        for key in keys
    ]


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Searching a million new tuples for cycles, again and again, takes longer than making them."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _figures(issues: Issues) -> dict[Key, list[Figure]]:
    issued = np.where(issues.issued == UNDATED, None, issues.issued).tolist()  # type: ignore[call-overload]
    with _collector_paused():
        figures = list(map(Figure, issues.weeks.tolist(), issued, issues.amounts.tolist()))
    bounds = [*np.flatnonzero(np.diff(issues.keys.codes, prepend=-1)).tolist(), len(figures)]
    return {issues.keys.values[issues.keys.codes[start]]: figures[start:end] for start, end in pairwise(bounds)}
