"""The size of a zipped workbook, found before it is read: the library makes room for every cell up to the furthest."""

import io
import re
import zipfile

from weekcast.connectors.tables.formats.columns import check_unpacked
from weekcast.connectors.tables.table import check_size
from weekcast.schemas.errors import WeekcastError

_EXCEL_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Za-z]{1,7})(\d{1,10})["'][^<>]*(?<!/)>""")
"""One that is not empty, with its column and row."""
_OPEN_DOCUMENT_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)(\s[^<>]*)?/?>")
_REPEATS = re.compile(rb"""-repeated=["'](\d{1,12})""")


def checked_parts(content: bytes, source: str) -> list[str]:
    """The names in the archive, if it and each of its sheets are within the limits."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_unpacked(source, sum(part.file_size for part in archive.infolist()))
        for name in archive.namelist():
            if name == "xl/workbook.bin":
                raise WeekcastError(f"{source}: a binary Excel workbook: save it as .xlsx")
            if name.endswith(".xml"):
                rows, cells = (_open_document_size if name == "content.xml" else _excel_size)(archive.read(name))
                check_size(source, rows, cells)
        return archive.namelist()


def _excel_size(sheet: bytes) -> tuple[int, int]:
    rows, letters = 0, {b""}
    for cell in _EXCEL_CELL.finditer(sheet):
        rows = max(rows, int(cell[2]))
        letters.add(cell[1])
    return rows, rows * max(map(_column_number, letters))


def _column_number(letters: bytes) -> int:
    """
    >>> _column_number(b"A"), _column_number(b"XFD")
    (1, 16384)
    """
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters.upper())))


def _open_document_size(sheets: bytes) -> tuple[int, int]:
    """The rows of the longest sheet, and the cells of all. Empty cells after the last value do not count."""
    sizes, row, column = [[0, 0]], 0, 0
    for tag in _OPEN_DOCUMENT_TAG.finditer(sheets):
        attributes = tag[2] or b""
        repeats = int(match[1]) if (match := _REPEATS.search(attributes)) else 1
        if tag[1] == b"table":
            sizes.append([0, 0])
            row = 0
        elif tag[1] == b"table-row":
            row, column = row + repeats, 0
        else:
            column += repeats
            if b"value" in attributes:
                sizes[-1] = [row, max(sizes[-1][1], column)]
    return max(rows for rows, _ in sizes), sum(rows * columns for rows, columns in sizes)
