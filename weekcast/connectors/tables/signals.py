"""Tables of weekly signals."""

from pathlib import Path

from weekcast.connectors.tables.layout import read_table
from weekcast.connectors.tables.series import SignalTable, wide_matrix
from weekcast.connectors.tables.week_column import WEEK_HEADINGS, read_weeks
from weekcast.schemas.weeks import Calendar


def read_signal_tables(path: Path, calendar: Calendar) -> list[SignalTable]:
    table, weeks, used = read_weeks(read_table(path, WEEK_HEADINGS), calendar)
    columns = [at for at in range(len(table.header)) if at not in used]
    return [
        SignalTable(
            min(weeks), [table.header[at] for at in columns], wide_matrix(table, calendar, weeks, table.matrix(columns))
        )
    ]


def read_signals(path: Path, calendar: Calendar, region: str | None = None) -> SignalTable:
    return read_signal_tables(path, calendar)[0]
