"""Limits on input, set above real use. Past one, the record or file is refused with the reason."""

RECORD_BYTES = 1_000_000
DOCUMENT_BYTES = 50_000_000
"""A file of events that is one JSON document, and not a record a line."""
NAME_CHARS = 300
VALUE = 1e15
EARLIEST_YEAR, END_YEAR = 1900, 9000
SECONDS_AHEAD = 86_400
SIGNALS_PER_WEEK = 200_000
CELLS = 50_000_000
"""Of one table, and weeks times signals for one model."""
TABLE_LINES = 5_000_000
SOURCES = 1_000
REGIONS = 10_000
SERIES = 10_000
FILE_BYTES = 1_000_000_000
"""The most that a file read whole (a table, a vocabulary) may hold once decompressed."""
