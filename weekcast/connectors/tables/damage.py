"""Damage after which a table can still be read: a cut in its last cell, and names in the wrong encoding.

A table whose own cells show the damage is refused. Where they cannot, the plan says what to check.
"""

from collections import Counter
from contextlib import suppress

import numpy as np

from weekcast.connectors.tables.cells import looks_like_number
from weekcast.connectors.tables.regions import is_place
from weekcast.connectors.tables.values import Values
from weekcast.schemas.errors import WeekcastError

_CUT_RATIO = 5
"""A number that has lost a digit is at most a tenth of what it was. The rest allows for a rise."""
_NEIGHBOURS = 3
_LOOKALIKES = ("cp1250", "cp1254", "cp1257", "cp1251", "cp1253")
"""Windows' encodings for the rest of Europe. Their text is mostly valid Windows-1252 too."""


def checked(values: Values, are_increments: bool = False) -> Values:
    """With any notes. Increments are of any size, so a small one shows nothing."""
    for note in filter(None, (_last_cell(values, are_increments), _encoding(values))):
        values = values.noting(note)
    return values


def _last_cell(values: Values, are_increments: bool) -> str | None:
    chosen, table = values.chosen, values.chosen.table
    if table.open_end is None or table.lines[row := len(table.rows) - 1] != table.open_end[0]:
        return None
    column = max((at for at, cell in enumerate(table.rows[row]) if cell == table.open_end[1]), default=None)
    if column not in chosen.used or column is None:
        return None
    if column in (of_values := chosen.roles.get("value", [])):
        is_cut = not are_increments and _is_short_number(values, row, column, of_values.index(column))
    else:
        is_cut = _is_short_text(table.texts(column))
    if is_cut:
        problem = "looks cut short, and no line break follows it: download the file again or, if it is whole, add one"
        raise table.cell_error(row, column, problem)
    return f"{table.place(row)} has no line break: check that its last cell, in `{table.header[column]}`, is whole"


def _is_short_number(values: Values, row: int, column: int, at: int) -> bool:
    """Whether it is written with fewer characters than its series' last few figures, and is far smaller."""
    codes, cells, amounts = values.chosen.keys.codes, values.chosen.table.rows[:, column], values.amounts[:, at]
    others = np.flatnonzero((codes[:row] == codes[row]) & ~np.isnan(amounts[:row]))[-_NEIGHBOURS:]
    if len(others) < _NEIGHBOURS or any(len(cell) <= len(cells[row]) for cell in cells[others]):
        return False
    least = amounts[others].min()
    return bool(_CUT_RATIO * amounts[row] < least and (amounts[row] > 0 or least < 1))  # Only 0.x starts with 0.


def _is_short_text(cells: list[str]) -> bool:
    """As `2024-01-1` below whole dates, or `Tex` below many `Texas`."""
    last, others = cells[-1], Counter(cells[:-1])
    if last in others or others.total() < _NEIGHBOURS:
        return False
    widths = set(map(len, others))
    is_start = not looks_like_number(last) and any(n > 1 and cell.startswith(last) for cell, n in others.items())
    return is_start or (len(widths) == 1 and len(last) < min(widths) and len(others) > 1 and last[-1:].isdecimal())


def _encoding(values: Values) -> str | None:
    """Only the names that are kept matter: those of places, strata, targets and signals."""
    chosen, table = values.chosen, values.chosen.table
    if not table.is_windows_text:
        return None
    for name in sorted({key.region for key in chosen.keys.values if key.region and not key.region.isascii()}):
        for encoding, meant in [] if is_place(name) else _other_readings(name):
            if is_place(meant):
                problem = f"`{name}` is `{meant}` in {encoding}: give --encoding {encoding}, or save the file as UTF-8"
                raise WeekcastError(f"{table.source}: it is not Windows-1252 text, for {problem}")
    names = [name for key in chosen.keys.values for name in key if name]
    names += [table.header[at] for at in chosen.roles.get("value", ())]
    if doubtful := next((name for name in names if not name.isascii()), None):
        return (
            f"it is not UTF-8, and is read as Windows-1252: if `{doubtful}` is garbled, give --encoding, such as cp1250"
        )
    return None


def _other_readings(name: str) -> list[tuple[str, str]]:
    found = []
    for encoding in _LOOKALIKES:
        with suppress(UnicodeError):
            found.append((encoding, name.encode("cp1252").decode(encoding)))
    return found
