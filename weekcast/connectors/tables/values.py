"""One value for each series, week and issue: daily rows made into weeks, and repeated rows refused."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weekcast.connectors.tables.coded import Indexes, Mask
from weekcast.connectors.tables.selection import KeptRows
from weekcast.connectors.tables.table import Table, listed
from weekcast.connectors.tables.vocabulary import heading_kind
from weekcast.connectors.tables.when.labels import form_of
from weekcast.connectors.tables.when.weeks import complete
from weekcast.schemas import limits
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings.imports import TableOptions
from weekcast.schemas.times import format_time
from weekcast.schemas.weeks import Calendar

UNDATED = -np.inf
"""The time of issue of a row that has none."""


@dataclass(frozen=True)
class Values:
    chosen: KeptRows
    issued: NDArray[np.float64]
    amounts: NDArray[np.float64]
    """A row for each row, and a column for each column of values. NaN is missing."""

    def only(self, rows: Indexes | Mask) -> "Values":
        return Values(self.chosen.only(rows), self.issued[rows], self.amounts[rows])

    def noting(self, note: str) -> "Values":
        weeks = replace(self.chosen.weeks, table=self.chosen.table.noting(note))
        return replace(self, chosen=replace(self.chosen, weeks=weeks))


def read_values(chosen: KeptRows, columns: list[int], calendar: Calendar, options: TableOptions) -> Values:
    """Undated. A row with no value needs no week, such as week 53 in a season that lacks it."""
    table, missing = chosen.table, {text.strip() for text in options.missing}
    if missing:
        table = table.with_cells(columns, lambda text: "NA" if text in missing else text)
    values = Values(chosen, np.full(len(table.rows), UNDATED), table.matrix(columns))
    if not options.increments:
        check_amounts(table, values.amounts)
    if (is_empty := np.isnan(values.amounts).all(axis=1)).all():
        raise WeekcastError(f"{table.source}: every value is missing")
    if (is_void := is_empty & np.isnan(chosen.weeks.weeks)).any():
        values = values.only(~is_void)
    return replace(values, chosen=replace(values.chosen, weeks=complete(values.chosen.weeks, chosen.when, calendar)))


def check_amounts(table: Table, amounts: NDArray[np.float64]) -> None:
    """Refuse what an event could not carry."""
    for bad in np.argwhere((amounts < 0) | (amounts > limits.VALUE))[:1]:
        problem = f"{amounts[tuple(bad)]:g} is not between 0 and {limits.VALUE:g}"
        raise table.error(bad[0], f"{problem}; --missing can name a cell that stands for no value")


def weekly(values: Values, calendar: Calendar, days: str | None) -> Values:
    """Sorted by series, week and issue, with one row for each. `days` is `sum` or `mean` for daily rows."""
    table, dates = values.chosen.table, values.chosen.weeks.days
    if not days:
        return without_repeats(values, calendar, values.chosen.weeks.weeks)
    if dates is None:
        raise WeekcastError(f"{table.source}: --days needs a column of dates, and this table has weeks")
    values = without_repeats(values, calendar, dates, may_repeat=False)
    order, is_first = sorted_runs(values.issued, values.chosen.weeks.weeks, values.chosen.keys.codes)
    starts = np.flatnonzero(is_first)
    is_whole = np.diff(starts, append=len(order)) == 7
    if not is_whole.any():
        raise WeekcastError(f"{table.source}: no week has all of its seven days")
    sums = np.add.reduceat(values.amounts[order], starts)[is_whole]
    found = replace(values.only(order[starts[is_whole]]), amounts=sums / (7 if days == "mean" else 1))
    return found if is_whole.all() else found.noting(f"weeks that lack a day, left out: {np.sum(~is_whole):,}")


def sorted_runs(*columns: NDArray[Any], then: NDArray[Any] | None = None) -> tuple[Indexes, Mask]:
    """The rows in order, the last column first, and which of them differ from the one before. `then` breaks ties."""
    order = np.lexsort(columns if then is None else (then, *columns))
    is_first = np.arange(len(order)) == 0
    for column in columns:
        is_first[1:] |= (ordered := column[order])[1:] != ordered[:-1]
    return order, is_first


def without_repeats(values: Values, calendar: Calendar, times: NDArray[Any], may_repeat: bool = True) -> Values:
    """With one row for each series, time and issue. `may_repeat` lets a row come twice, or again with no value."""
    chosen, is_empty = values.chosen, np.asarray(np.isnan(values.amounts).all(axis=1))
    order, is_first = sorted_runs(values.issued, times, chosen.keys.codes, then=is_empty)
    again = np.flatnonzero(~is_first)
    later, earlier = order[again], order[again - 1]
    one, other = values.amounts[later], values.amounts[earlier]
    differs = ((one != other) & ~(np.isnan(one) & np.isnan(other))).any(axis=1) | (not may_repeat)
    if (days := chosen.weeks.days) is not None:
        differs |= np.abs(days[later] - days[earlier]) > 0
    if (clashes := np.flatnonzero(differs & ~is_empty[later])).size:
        raise _repeated(values, calendar, earlier[clashes], later[clashes])
    return values.only(order[is_first])


def _repeated(values: Values, calendar: Calendar, earlier: Indexes, later: Indexes) -> WeekcastError:
    """It names the first pair of rows, and the columns in which such pairs differ."""
    chosen, first = values.chosen, int(np.argmin(later))
    table, row, other = chosen.table, int(later[first]), int(earlier[first])
    what = " ".join(
        filter(None, (*chosen.keys.values[chosen.keys.codes[row]], calendar.label(chosen.weeks.weeks[row])))
    )
    what += "" if values.issued[row] == UNDATED else f" as issued on {format_time(values.issued[row])[:10]}"
    if values.amounts.shape[1] == 1:
        problem = f"two values for {what}: {values.amounts[row, 0]:g} here and {values.amounts[other, 0]:g}"
    else:
        problem = f"two rows for {what}: here and"
    pairs = slice(None, None, max(1, len(later) // 1_000))
    shares = (table.rows[later[pairs]] != table.rows[earlier[pairs]]).mean(axis=0)
    differing = [at for at in np.flatnonzero(shares).tolist() if at not in chosen.roles.get("value", ())]
    return table.error(row, f"{problem} on {table.place(other)}; {_advice(chosen, differing, row)}")


def _advice(chosen: KeptRows, differing: list[int], row: int) -> str:
    table = chosen.table
    if any(dated.column in differing for dated in chosen.when.dates):
        return "if the rows are days, --days sum adds them up"
    dates = [at for at in differing if form_of(table.sample(at)) in ("date", "label")]
    texts = [at for at in differing if table.is_text(at) and at not in dates]
    # Numbers that tell rows apart have few values. Those with many are further figures.
    codes = [at for at in differing if at not in texts and 2 * len(table.coded(at).values) <= len(table.rows)]
    found = sorted(texts, key=lambda at: len(table.coded(at).values)) + dates or codes or differing
    if not found:
        return "they differ in nothing else: remove one, or add a column `issued`, or give --cases for a line list"
    heading, names = table.header[found[0]], listed([table.header[at] for at in found], 6)
    if found[0] in dates or heading_kind(heading) == "delay":
        role = "issued" if found[0] in dates else "delay"
        return f'they differ in {names}: give --map "{role}={heading}", with --increments if the values add up'
    return (
        f'they differ in {names}: keep one with --where "{heading}={table.rows[row, found[0]].strip()[:80]}", '
        f'or all with --map "stratum={heading}" (or region, or target)'
    )
