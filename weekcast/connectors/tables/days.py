"""Turn a table's daily rows into weekly ones."""

import logging
from collections.abc import Hashable, Sequence
from datetime import date
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from weekcast.connectors.tables.week_column import Weeks
from weekcast.schemas.errors import WeekcastError

Days = Literal["sum", "mean"]

_log = logging.getLogger(__name__)


def whole_weeks(
    when: Weeks, keys: Sequence[Hashable], values: NDArray[np.float64], how: Days
) -> tuple[Weeks, list[int], NDArray[np.float64]]:
    """For each series in `keys` and each week with all seven days: its first row, and its days' values combined."""
    table = when.table
    if when.days is None:
        raise WeekcastError(f"{table.source}: --days needs a column of dates, and this table has weeks")
    groups: dict[Hashable, dict[date, int]] = {}
    for row, (key, week, day) in enumerate(zip(keys, when.weeks, when.days, strict=True)):
        earlier = groups.setdefault((key, week), {}).setdefault(day, row)
        if earlier != row:
            raise table.error(row, f"a second row for {day}, which line {table.lines[earlier]} has")
    whole = [list(days.values()) for days in groups.values() if len(days) == 7]
    if not whole:
        raise WeekcastError(f"{table.source}: no week has all of its seven days")
    if len(whole) < len(groups):
        _log.warning("%s: left out %d weeks that lack a day", table.source, len(groups) - len(whole))
    rows = [days[0] for days in whole]
    return when.only(rows), rows, values[np.array(whole)].sum(axis=1) / (7 if how == "mean" else 1)
