"""Read tables as people save them. Every command's tables and lists come through here.

A weekly table goes through these steps: `formats` gives its cells; a module of `publishers` may tidy them; `across`
gives each value a row; `selection` finds each column's role and the rows that were asked for, with their `places` and
weeks (`when`); `values` and `totals` give one value for each series, week and issue; and `plan` tells the user how.
"""

from weekcast.connectors.tables.formats import open_table, table_from_bytes, table_from_columns
from weekcast.connectors.tables.layout import parse_table, read_rows, read_table
from weekcast.connectors.tables.names import read_names
from weekcast.connectors.tables.official import official_in, read_official, read_official_series
from weekcast.connectors.tables.plan import TablePlan
from weekcast.connectors.tables.series import Figure, OfficialSeries, SignalTable, TableReading
from weekcast.connectors.tables.signals import read_signals, signals_for, signals_in
from weekcast.connectors.tables.table import Table
from weekcast.connectors.tables.when import OtherCalendar, read_weeks

__all__ = [
    "Figure",
    "OfficialSeries",
    "OtherCalendar",
    "SignalTable",
    "Table",
    "TablePlan",
    "TableReading",
    "official_in",
    "open_table",
    "parse_table",
    "read_names",
    "read_official",
    "read_official_series",
    "read_rows",
    "read_signals",
    "read_table",
    "read_weeks",
    "signals_for",
    "signals_in",
    "table_from_bytes",
    "table_from_columns",
]
