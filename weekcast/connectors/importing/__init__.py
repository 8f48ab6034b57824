"""Turn publishers' files and plain tables into events."""

from weekcast.connectors.importing.detect import import_file, import_files
from weekcast.connectors.importing.options import ImportOptions
from weekcast.connectors.importing.timeline import as_of, in_order

__all__ = ["ImportOptions", "as_of", "import_file", "import_files", "in_order"]
