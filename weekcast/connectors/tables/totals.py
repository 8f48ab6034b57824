"""Line lists and reporting triangles as a running total for each series, week and issue."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from weekcast.connectors.tables.across import delay_of
from weekcast.connectors.tables.cells import is_missing
from weekcast.connectors.tables.coded import Coded, concatenated
from weekcast.connectors.tables.keys import Key
from weekcast.connectors.tables.selection import KeptRows
from weekcast.connectors.tables.table import check_size
from weekcast.connectors.tables.values import UNDATED, Values, sorted_runs, without_repeats
from weekcast.connectors.tables.vocabulary import heading_kind
from weekcast.connectors.tables.when.dated import last_days, weeks_of
from weekcast.connectors.tables.when.weeks import weeks_in
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.regions import country_of, normal_region
from weekcast.schemas.settings.imports import TableOptions
from weekcast.schemas.times import DAY_SECONDS
from weekcast.schemas.weeks import Calendar


class Issues(NamedTuple):
    """A row for each issue of each figure."""

    keys: Coded[Key]
    weeks: NDArray[Any]
    issued: NDArray[np.float64]
    amounts: NDArray[np.float64]

    def only(self, rows: NDArray[Any]) -> "Issues":
        return Issues(self.keys.only(rows), self.weeks[rows], self.issued[rows], self.amounts[rows])


def cases_as_values(chosen: KeptRows) -> Values:
    """One for each case that has a week."""
    table = chosen.table
    for at, heading in enumerate(table.header):
        is_count = heading_kind(heading) in ("count", "value") and not table.is_text(at)
        # A column of serial numbers has no value twice.
        if is_count and 1 < len(table.coded(at).values) < len(table.rows) and "value" not in chosen.roles:
            advice = f'give --column "{heading}" if it does, or --map value= if each row is one case'
            raise WeekcastError(f"{table.source}: column `{heading}` may count a row's cases: {advice}")
    return Values(chosen, np.full(len(table.rows), UNDATED), np.ones((len(table.rows), 1)))


def dated_cases(chosen: KeptRows) -> KeptRows:
    """Without the cases that have no date."""
    has_date = ~chosen.table.coded(chosen.when.used[0]).array(is_missing, bool) | ~np.isnan(chosen.weeks.weeks)
    if not has_date.any():
        raise WeekcastError(f"{chosen.table.source}: no case has a date")
    if has_date.all():
        return chosen
    note = f"cases with no date, left out: {np.sum(~has_date):,}"
    return replace(chosen, weeks=replace(chosen.weeks, table=chosen.table.noting(note))).only(has_date)


def counted(values: Values, calendar: Calendar, options: TableOptions) -> Issues:
    """Each week's cases as known at the end of each week, also for the whole population and country.

    A case with no date of report counts from the last one in the file, since it is not known to have come earlier.
    """
    chosen, weeks = values.chosen, values.chosen.weeks.weeks
    newest = values.issued.max()
    issued = values.issued if newest == UNDATED else np.where(values.issued == UNDATED, newest, values.issued)
    parts = [Issues(chosen.keys, weeks, issued, np.nan_to_num(values.amounts[:, 0]))]
    countries = {country_of(key.region or "") or "" for key in chosen.keys.values} - {""}
    country = normal_region(options.country) if options.country else min(countries) if len(countries) == 1 else None
    is_filtered = not set(chosen.roles.get("region", ())).isdisjoint(map(chosen.table.require, options.where))
    if country and not options.region and not is_filtered:
        is_inside = chosen.keys.array(lambda key: key.region != country, bool)
        parts.append(parts[0]._replace(keys=chosen.keys.map(lambda key: key._replace(region=country))).only(is_inside))
    cases = joined(parts)
    cases = cases.only(cases.keys.array(lambda key: key.region is not None or not (country or countries), bool))
    in_stratum = cases.only(cases.keys.array(lambda key: key.stratum is not None, bool))
    cases = joined([cases, in_stratum._replace(keys=in_stratum.keys.map(lambda key: key._replace(stratum=None)))])
    span, series = file_span(chosen, calendar), len(cases.keys.values)
    check_size(chosen.table.source, len(span) * series, 0)
    every = Coded(cases.keys.values, np.repeat(np.arange(series), len(span)))
    zeros = Issues(every, np.tile(span, series), np.full(len(every.codes), UNDATED), np.zeros(len(every.codes)))
    cases = joined([cases, zeros])
    return _running(cases if newest == UNDATED else _by_week_of_issue(cases, newest, calendar))


def added_up(values: Values, calendar: Calendar) -> Issues:
    """A triangle's totals. A missing cell adds nothing, and is no issue."""
    chosen, days = values.chosen, values.chosen.weeks.days
    daily = is_daily(chosen)
    if chosen.roles.get("delay"):
        values = replace(values, issued=_after_delay(chosen, calendar, days if daily else None))
    values = values.only(~np.isnan(values.amounts[:, 0]))
    for row in np.flatnonzero(values.issued == UNDATED)[:1].tolist():
        raise values.chosen.table.error(row, "an increment needs a delay or a date of issue")
    when = values.chosen.weeks
    values = without_repeats(values, calendar, when.days if daily and when.days is not None else when.weeks, False)
    issues = Issues(values.chosen.keys, values.chosen.weeks.weeks, values.issued, values.amounts[:, 0])
    # Triangles are often filled up with zeros for delays that have not passed yet.
    newest = issues.issued[issues.amounts != 0].max(initial=issues.issued.min())
    totals = _running(_by_week_of_issue(issues, newest, calendar) if daily else issues)
    return totals._replace(amounts=np.where(totals.amounts < 0, np.nan, totals.amounts))


def is_daily(chosen: KeptRows) -> bool:
    days = chosen.weeks.days
    return days is not None and len(np.unique(days)) > len(np.unique(chosen.weeks.weeks))


def _after_delay(chosen: KeptRows, calendar: Calendar, days: NDArray[np.float64] | None) -> NDArray[np.float64]:
    """Delays count from the row's day or from its week's last day, and by default in the rows' own unit."""
    table, column = chosen.table, chosen.roles["delay"][0]
    delays = table.coded(column).map(delay_of)
    if None in delays.values:
        raise table.cell_error(delays.first_row(None), column, "is not a delay")
    heading = table.header[column].lower()
    unit = "d" if "day" in heading else "w" if "week" in heading or days is None else "d"
    later = delays.array(lambda delay: delay and delay[0] * (1 if (delay[1] or unit) == "d" else 7))
    start = last_days(chosen.weeks.weeks, calendar) if days is None else days
    return np.asarray(np.maximum(start + later, last_days(chosen.weeks.weeks, calendar) - 6) * float(DAY_SECONDS))


def _by_week_of_issue(issues: Issues, newest: float, calendar: Calendar) -> Issues:
    """Each issue is moved to the last day of its week, and to no earlier week than its figure's."""
    weeks = weeks_of(np.maximum(issues.issued, calendar.start(issues.weeks.min())) // DAY_SECONDS, calendar)
    ends = last_days(np.maximum(weeks, issues.weeks), calendar) * float(DAY_SECONDS)
    starts = (last_days(issues.weeks, calendar) - 6) * float(DAY_SECONDS)
    return issues._replace(issued=np.maximum(np.minimum(ends, newest), starts))


def _running(issues: Issues) -> Issues:
    """The sum up to each issue. An issue that changes nothing is left out, unless it is its week's first."""
    order, is_first = sorted_runs(issues.issued, issues.weeks, issues.keys.codes)
    added = np.add.reduceat(issues.amounts[order], np.flatnonzero(is_first))
    issues = issues.only(order[is_first])
    starts_week = sorted_runs(issues.weeks, issues.keys.codes)[1]
    totals = np.concatenate([np.cumsum(part) for part in np.split(added, np.flatnonzero(starts_week)[1:])])
    return issues._replace(amounts=totals.round(9) + 0.0).only(starts_week | (added != 0))


def file_span(chosen: KeptRows, calendar: Calendar) -> NDArray[Any]:
    """Every week from the file's first to its last."""
    weeks = file_weeks(chosen, calendar)
    return np.arange(weeks[0], weeks[-1] + 1)


def file_weeks(chosen: KeptRows, calendar: Calendar) -> NDArray[Any]:
    return file_times(chosen, calendar)[0]


def file_times(chosen: KeptRows, calendar: Calendar) -> tuple[NDArray[Any], NDArray[np.float64]]:
    """The weeks and days that have a row, in order, also among readable rows that were not asked for."""
    read = [chosen.weeks]
    if len(chosen.whole.rows) > len(chosen.weeks.weeks):
        with suppress(WeekcastError):
            read.append(weeks_in(chosen.whole, chosen.when, calendar, are_days=True))
    weeks = np.concatenate([one.weeks for one in read])
    days = np.concatenate([np.empty(0) if one.days is None else one.days for one in read])
    return np.unique(weeks[~np.isnan(weeks)]).astype(int), np.unique(days[~np.isnan(days)])


def joined(parts: list[Issues]) -> Issues:
    keys, *columns = zip(*parts, strict=True)
    return Issues(concatenated(keys), *map(np.concatenate, columns))
