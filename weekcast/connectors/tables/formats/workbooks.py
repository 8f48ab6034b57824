"""Excel and OpenDocument workbooks."""

import io
import zipfile
import zlib
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from weekcast.connectors.tables.cells import heading_key
from weekcast.connectors.tables.formats.columns import cell_text
from weekcast.connectors.tables.formats.workbook_sizes import checked_parts
from weekcast.connectors.tables.layout import Row, table_of
from weekcast.connectors.tables.table import Table, check_size, listed
from weekcast.connectors.tables.when.columns import has_weeks
from weekcast.schemas.errors import WeekcastError

if TYPE_CHECKING:
    from python_calamine import CalamineSheet


def workbook_table(content: bytes, source: str, sheet: str | None, headings: Collection[str]) -> Table:
    """The sheet with that name or number or, if none is named, the first visible one that has weeks."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        is_excel = not content.startswith(b"PK") or "content.xml" not in checked_parts(content, source)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [one for one in book.sheets_metadata if one.typ == SheetTypeEnum.WorkSheet]
        shown = [one.name for one in sheets if one.visible == SheetVisibleEnum.Visible]
        names = [_named(sheet, [one.name for one in sheets], source)] if sheet else shown
        tables = []
        for name in names:
            if (cells := book.get_sheet_by_name(name, load_merged_cells=is_excel)).height:
                tables.append(table := _sheet_table(cells, is_excel, source, headings))
                if has_weeks(table):
                    break
        else:
            if not tables:
                raise WeekcastError(f"{source}: the {'sheet' if sheet else 'workbook'} is empty")
            return max(tables, key=lambda table: table.rows.size)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        problem = "no workbook that can be read, or one that is cut short or has a password; unpack a zip archive first"
        raise WeekcastError(f"{source}: {problem} ({str(error)[:100]})") from None
    others = [other for other in shown if other != name]
    return table.noting(f"this is sheet `{name}`; --sheet reads {listed(others)}") if others and not sheet else table


def _named(sheet: str, names: list[str], source: str) -> str:
    by_key = {str(number): name for number, name in enumerate(names, 1)} | {heading_key(name): name for name in names}
    if name := sheet if sheet in names else by_key.get(heading_key(sheet)):
        return name
    raise WeekcastError(f"{source}: it has no sheet `{sheet}`, only {listed(names)}")


def _sheet_table(sheet: "CalamineSheet", is_excel: bool, source: str, headings: Collection[str]) -> Table:
    check_size(source, sheet.height, sheet.height * sheet.width)
    table = table_of(_rows(sheet, is_excel), source, {heading_key(heading) for heading in headings})
    return replace(table, titles=[*table.titles, sheet.name], line_word="row")


def _rows(sheet: "CalamineSheet", is_excel: bool) -> Iterator[Row]:
    """In Excel's formats, a cell that is merged over several rows, such as a year, is given to each."""
    top, left = sheet.start or (0, 0)
    rows = sheet.to_python()
    for (first, column), (last, _) in (sheet.merged_cell_ranges or ()) if is_excel else ():
        if first >= top and 0 <= column - left < sheet.width:
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    for number, row in enumerate(rows, top + 1):
        if any(map(str.strip, cells := [cell_text(value) for value in row])):
            yield number, cells
