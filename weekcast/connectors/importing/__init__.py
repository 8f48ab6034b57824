"""Turn publishers' files and plain tables into events."""

from weekcast.connectors.importing.detect import import_file, import_files, looks_whole
from weekcast.connectors.importing.options import ImportOptions
from weekcast.connectors.importing.table_events import table_events
from weekcast.connectors.importing.timeline import as_of, in_order

__all__ = [
    "ImportOptions",
    "as_of",
    "import_file",
    "import_files",
    "in_order",
    "looks_whole",
    "table_events",
]
