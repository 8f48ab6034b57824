"""Weeks that have no row. Some publishers, such as RKI, leave a row out when it would say zero cases.

Read as missing, such a series is never seen to fall to zero, and its estimates are too high.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weekcast.connectors.tables import roles
from weekcast.connectors.tables.coded import Coded, Mask
from weekcast.connectors.tables.table import check_size
from weekcast.connectors.tables.totals import Issues, file_span, file_weeks, joined
from weekcast.connectors.tables.values import UNDATED, Values
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings.imports import TableOptions
from weekcast.schemas.weeks import Calendar

_ENOUGH = 10
"""How many single cases, and how many totals with a stratum left out, show that a file leaves out its zeros."""
_FEW_CASES = 20
"""A gap beside a larger count is more likely a report that is missing."""


def with_zeros(issues: Issues, values: Values, calendar: Calendar, options: TableOptions) -> tuple[Issues, list[str]]:
    """The issues, with a zero for each week that has no row if the user or the file says so, and the notes."""
    if options.absent == "missing" or options.days:
        return issues, []
    if options.absent == "zero":
        weeks = file_span(values.chosen, calendar)
        check_size(values.chosen.table.source, len(weeks) * len(values.chosen.keys.values), 0)
        return _filled(issues, values, weeks, np.isnan(_grid(values, weeks, 1.0)), "")
    notes = []
    for heading, counts in _counts_without_zero(values):
        weeks = file_weeks(values.chosen, calendar)
        if len(weeks) * len(values.chosen.keys.values) > 100 * len(counts):  # Too sparse to be a table of series.
            break
        grid = _grid(values, weeks, counts)
        if _strata_add_up(values, grid):
            why = f", since the strata of `{heading}` add up without them; --absent missing leaves them out"
            return _filled(issues, values, weeks, np.isnan(grid) & (_beside(grid) <= _FEW_CASES), why)
        if heading == values.chosen.table.header[values.chosen.roles["value"][0]] and np.isnan(grid).any():
            notes = ["no value is zero, and some weeks have no row; if those had no cases, give --absent zero"]
    return issues, notes


def _counts_without_zero(values: Values) -> Iterator[tuple[str, NDArray[np.float64]]]:
    """The columns that count cases down to one and never say zero. The figures may be rates beside such a column."""
    chosen = values.chosen
    if (values.issued != UNDATED).any():
        return
    columns = [*chosen.roles["value"], *roles.value_columns(chosen.table, chosen.used)]
    for column in columns if any(key.stratum for key in chosen.keys.values) else columns[:1]:
        with suppress(WeekcastError):
            counts = chosen.table.matrix([column])[:, 0]
            if (counts >= 1).all() and (counts % 1 == 0).all() and (counts == 1).sum() >= _ENOUGH:
                yield chosen.table.header[column], counts


def _grid(values: Values, weeks: NDArray[Any], amounts: NDArray[np.float64] | float) -> NDArray[np.float64]:
    """A row for each series and a column for each of `weeks`, with NaN where the table has no row."""
    chosen = values.chosen
    grid = np.full((len(chosen.keys.values), len(weeks)), np.nan)
    grid[chosen.keys.codes, np.searchsorted(weeks, chosen.weeks.weeks)] = amounts
    return grid


def _strata_add_up(values: Values, grid: NDArray[np.float64]) -> bool:
    """Whether each whole population's count is the sum of its strata, also where one has no row.

    Regions that add up prove nothing, since a country's total also leaves out a region that did not report.
    """
    keys = values.chosen.keys.values
    families = Coded.of([key._replace(stratum=None) for key in keys])
    is_part = np.array([key.stratum is not None for key in keys])
    totals, sums, gaps = np.zeros((3, len(families.values), grid.shape[1]))
    totals[families.codes[~is_part]] = np.nan_to_num(grid[~is_part])
    np.add.at(sums, families.codes[is_part], np.nan_to_num(grid[is_part]))
    np.add.at(gaps, families.codes[is_part], np.isnan(grid[is_part]))
    return bool((totals == sums).all() and ((gaps > 0) & (totals > 0)).sum() >= _ENOUGH)


def _beside(grid: NDArray[np.float64]) -> NDArray[np.float64]:
    """The smaller of the nearest counts before and after each week."""

    def before(grid: NDArray[np.float64]) -> NDArray[np.float64]:
        newest = np.maximum.accumulate(np.where(np.isnan(grid), 0, np.arange(grid.shape[1])), axis=1)
        return np.take_along_axis(grid, newest, axis=1)

    return np.asarray(np.fmin(before(grid), before(grid[:, ::-1])[:, ::-1]))


def _filled(issues: Issues, values: Values, weeks: NDArray[Any], is_zero: Mask, why: str) -> tuple[Issues, list[str]]:
    """A series with no figure at all, such as the rate of cases of unknown age, gets no zeros."""
    keys = values.chosen.keys
    has_figure = np.bincount(keys.codes, ~np.isnan(values.amounts[:, 0]), len(keys.values)) > 0
    series, at = np.nonzero(is_zero & has_figure[:, None])
    zeros = Issues(Coded(keys.values, series), weeks[at], np.full(len(at), UNDATED), np.zeros(len(at)))
    both = joined([issues, zeros])
    notes = [f"weeks with no row, read as zero: {len(at):,}{why}"] if len(at) else []
    return both.only(np.lexsort((both.issued, both.weeks, both.keys.codes))), notes
