"""Tell whether a line list or a daily triangle stops part-way through a week.

A count of three days would pass for a sharp fall, and a model of late reports expects whole weeks of them.
"""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from weekcast.connectors.tables.coded import Mask
from weekcast.connectors.tables.issue_dates import issue_times
from weekcast.connectors.tables.totals import Issues, file_times, is_daily
from weekcast.connectors.tables.values import UNDATED, Values
from weekcast.connectors.tables.when.dated import last_days, weeks_of
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings.imports import TableOptions
from weekcast.schemas.times import DAY_SECONDS, format_time
from weekcast.schemas.weeks import Calendar

_LEAST_DAYS = 12
"""With fewer dates than this, it may be chance that none falls on a weekend."""
_LEAST_WEEKDAYS = 3
"""Cases on fewer weekdays than this are dated by their week, and not by their day."""


class RunningWeek(NamedTuple):
    holds: Mask
    """The issues that were counted during it."""
    note: str


def running_week(
    values: Values, issues: Issues, calendar: Calendar, options: TableOptions, made: float | None
) -> RunningWeek | None:
    """None if the file's last week is over: by its dates, or by the time when it was `made`."""
    if options.increments and not is_daily(values.chosen):
        return None
    weeks, days = file_times(values.chosen, calendar)
    is_dated = issues.issued.max() != UNDATED
    if is_dated:
        reports = _reports(values, calendar) if options.cases else issues.issued
        days = np.unique(reports[reports != UNDATED] // DAY_SECONDS)
        weeks = np.append(weeks, weeks_of(days[-1:], calendar))
    last = int(weeks.max())
    last_day = float(last_days(np.array([last]), calendar)[0])
    if (made is not None and made >= last_day * DAY_SECONDS) or _reach_the_end(days, last_day, is_dated):
        return None
    until = f" on {format_time(days[-1] * DAY_SECONDS)[:10]}" if len(days) and days[-1] > last_day - 7 else ""
    note = (
        f"the file stops{until} in {calendar.label(last)}, so what it counts in that week is marked as unfinished, "
        "and no model uses it. If the week was over when the file was made, say when with `import --issued`"
    )
    return RunningWeek(issues.issued >= calendar.start(last) if is_dated else issues.weeks == last, note)


def _reports(values: Values, calendar: Calendar) -> NDArray[np.float64]:
    """A line list's dates of report, also among readable rows that were not asked for."""
    chosen = values.chosen
    if len(chosen.whole.rows) > len(values.issued):
        with suppress(WeekcastError):
            return issue_times(chosen.whole, chosen.roles["issued"][0], calendar)
    return values.issued


def _reach_the_end(days: NDArray[np.float64], last_day: float, are_reports: bool) -> bool:
    """Whether the dates go on to the week's last day, or to the last weekday that they ever have, such as Friday."""
    days_left = np.unique((last_day - days) % 7)
    if not are_reports and len(days_left) < _LEAST_WEEKDAYS:
        return False
    return bool(last_day - days[-1] <= (days_left[0] if len(days) >= _LEAST_DAYS else 0))
