"""Read tables as people save them. Every command's tables and lists come through here."""

from weekcast.connectors.tables.layout import parse_table, read_rows, read_table
from weekcast.connectors.tables.names import read_names
from weekcast.connectors.tables.official import read_official, read_official_series
from weekcast.connectors.tables.series import Figure, OfficialSeries, SignalTable
from weekcast.connectors.tables.signals import read_signals
from weekcast.connectors.tables.table import Table
from weekcast.connectors.tables.week_column import WEEK_HEADINGS, read_weeks

__all__ = [
    "WEEK_HEADINGS",
    "Figure",
    "OfficialSeries",
    "SignalTable",
    "Table",
    "parse_table",
    "read_names",
    "read_official",
    "read_official_series",
    "read_rows",
    "read_signals",
    "read_table",
    "read_weeks",
]
