"""Tell a table's format from its first bytes, and read it."""

import re
from dataclasses import replace
from pathlib import Path

from weekcast.connectors.files import decoded, display_name, open_bytes, whole_content
from weekcast.connectors.tables.formats.columns import json_table, parquet_table
from weekcast.connectors.tables.formats.workbooks import workbook_table
from weekcast.connectors.tables.layout import parse_table
from weekcast.connectors.tables.table import Table
from weekcast.connectors.tables.vocabulary import known_headings
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings.imports import TableOptions, texts_of

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON = re.compile(r'\s*(\[\s*)?\{\s*"|\s*\[\s*\]')


def open_table(path: Path | Table, options: TableOptions) -> Table:
    """The weekly table in a file, which may be gzipped. A table is given back as it is."""
    if isinstance(path, Table):
        _check_no_sheet(path.source, options)
        return path
    with open_bytes(path) as file:
        return table_from_bytes(whole_content(file, display_name(path)), display_name(path), options)


def table_from_bytes(content: bytes, source: str, options: TableOptions) -> Table:
    """The weekly table in delimited text, a workbook, Parquet or JSON. `source` names it in messages."""
    mapped = [heading for cells in options.map.values() for heading in texts_of(cells)]
    headings = list(filter(None, [*known_headings(), *mapped, *options.where, options.column]))
    if content.startswith(_WORKBOOKS):
        return workbook_table(content, source, options.sheet, headings)
    _check_no_sheet(source, options)
    if content.startswith(b"PAR1"):
        return parquet_table(content, source)
    text = decoded(content, source, options.encoding)
    table = json_table(text, source) if _JSON.match(text) else parse_table(text, source, headings)
    return replace(table, is_windows_text=not options.encoding and len(text) == len(content) and not text.isascii())


def _check_no_sheet(source: str, options: TableOptions) -> None:
    if options.sheet:
        raise WeekcastError(f"{source}: it is no workbook, so it has no sheet `{options.sheet}`")
