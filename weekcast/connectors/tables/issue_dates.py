"""When each row's figure was published."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from weekcast.connectors.tables import roles
from weekcast.connectors.tables.dates import parse_dates
from weekcast.connectors.tables.table import Table
from weekcast.connectors.tables.values import UNDATED, Values, sorted_runs
from weekcast.connectors.tables.vocabulary import stage
from weekcast.connectors.tables.when.dated import last_days
from weekcast.connectors.tables.when.labels import form_of
from weekcast.connectors.tables.when.numbered import read_numbered
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings.imports import TableOptions
from weekcast.schemas.times import DAY_SECONDS, WEEK_SECONDS, format_time
from weekcast.schemas.weeks import Calendar


def with_issues(values: Values, calendar: Calendar, options: TableOptions) -> Values:
    """With the times in the column of issues, if the table has one."""
    chosen = values.chosen
    table, weeks = chosen.table, chosen.weeks.weeks
    if not chosen.roles.keys() & {"issued", "delay"} and not options.cases:
        return _with_reports(values, calendar)
    if not chosen.roles.get("issued"):
        return values
    issued = issue_times(table, chosen.roles["issued"][0], calendar)
    is_early = (issued != UNDATED) & (issued < weeks * WEEK_SECONDS - calendar.shift_seconds)
    for row in [] if options.cases else np.flatnonzero(is_early & ~np.isnan(values.amounts[:, 0]))[:1].tolist():
        raise table.error(row, f"issued on {format_time(issued[row])[:10]}, before {calendar.label(weeks[row])} began")
    return replace(values, issued=issued) if options.cases else replace(values, issued=issued).only(~is_early)


def _with_reports(values: Values, calendar: Calendar) -> Values:
    """A further column of dates marks the issues if a week has several rows, and these are no increments.

    Unless its heading is one such as `report date`, its dates must all lie at the end of their weeks or later.
    """
    chosen = values.chosen
    column = next(iter(roles.other_dates(chosen.table, {*roles.taken(chosen.roles), *chosen.when.used})), None)
    if column is None:
        return values
    moments = chosen.weeks.weeks if chosen.weeks.days is None else chosen.weeks.days
    if sorted_runs(moments, chosen.keys.codes)[1].all():
        return values
    dated = replace(values, chosen=replace(chosen, roles=chosen.roles | {"issued": [column]}))
    issued = issue_times(chosen.table, column, calendar)
    is_after = issued >= last_days(chosen.weeks.weeks, calendar) * DAY_SECONDS
    if stage(chosen.table.header[column], "report") is None and not is_after.all():
        return values
    order, is_first = sorted_runs(moments, chosen.keys.codes, then=issued)
    starts, amounts = np.flatnonzero(is_first), np.nan_to_num(values.amounts[order, 0])
    ends = np.append(starts[1:], len(order)) - 1
    falls = amounts[ends] < 0.7 * np.maximum.reduceat(amounts, starts)
    if 4 * np.sum(falls) > np.sum(ends > starts):
        heading = chosen.table.header[column]
        raise WeekcastError(
            f"{chosen.table.source}: a week has several rows that differ in `{heading}`: give --increments if each "
            f'holds what was added, or --map "issued={heading}" if each holds the total so far'
        )
    return with_issues(dated, calendar, TableOptions())


def issue_times(table: Table, column: int, calendar: Calendar) -> NDArray[np.float64]:
    """An issue that is named by its week was known by that week's last day."""
    if form_of(table.sample(column), trusted=True) in ("label", "season"):
        weeks = read_numbered(table, column, None, may_be_months=False)
        return weeks.array(
            lambda at: last_days(calendar.first_week(at[0]) + at[1] - 1, calendar) * DAY_SECONDS if at else UNDATED
        )
    found = table.parsed(column, parse_dates)
    return table.coded(column).array(lambda text: found[text].timestamp() if text in found else UNDATED)
