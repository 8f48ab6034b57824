"""A table from any format that people keep one in."""

from weekcast.connectors.tables.formats.columns import table_from_columns
from weekcast.connectors.tables.formats.opening import open_table, table_from_bytes

__all__ = ["open_table", "table_from_bytes", "table_from_columns"]
