"""Numbers with either decimal mark and any thousands mark. Cells are read together, so that one explains another."""

import re
from collections.abc import Collection, Iterable
from math import isfinite, nan
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from weekcast.connectors.tables.cells import MISSING, BadCell

_OTHER_MARK = {".": ",", ",": "."}
_SPACED_THOUSANDS = re.compile(r"(?<=\d)[ '’](?=\d{3}(?!\d))")
_GROUPED = {
    thousands: re.compile(rf"[+-]?[1-9]\d{{0,2}}(?:[{thousands}]\d{{2,3}})*[{thousands}]\d{{3}}(?:[{decimal}]\d*)?")
    for thousands, decimal in _OTHER_MARK.items()
}
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_ENOUGH_CELLS = 20


def plain_numbers(cells: list[str], separator: str) -> NDArray[np.float64] | None:
    """The quick way, for numbers as programs write them. None if any cell needs `parse_numbers`."""
    joined = "".join(cells)
    if "_" in joined or ("." in joined and separator != ","):
        return None
    try:
        values = np.array([cell or "nan" for cell in cells], dtype=float)
    except ValueError:
        return None
    return None if np.isinf(values).any() else values


def parse_numbers(cells: Collection[str], separator: str) -> dict[str, float]:
    """The value of each distinct cell, NaN where it is missing.

    >>> parse_numbers(["1.234", "0,5", "NA"], separator=";")
    {'1.234': 1234.0, '0,5': 0.5, 'NA': nan}
    """
    decimal = _decimal_mark(cells, separator)
    return {cell: _number(cell, decimal) for cell in cells}


def _bare(cell: str) -> str:
    return _SPACED_THOUSANDS.sub(
        "", normalize("NFKC", cell).strip().lstrip("'").removesuffix("%").rstrip().replace("−", "-")
    )


def _number(cell: str, decimal: str) -> float:
    thousands = _OTHER_MARK[decimal]
    if thousands not in cell and "_" not in cell:
        try:
            if isfinite(value := float(cell.replace(",", "."))):
                return value
        except ValueError:
            pass
    text = _bare(cell)
    if text.lower() in MISSING:
        return nan
    if _GROUPED[thousands].fullmatch(text):
        text = text.replace(thousands, "")
    if text != cell:
        try:
            return _number(text, decimal)
        except BadCell:
            pass
    raise BadCell(cell, "is not a number" + (f" with {decimal!r} as its decimal mark" if thousands in cell else ""))


def _decimal_mark(cells: Iterable[str], separator: str) -> str:
    """The mark that the first telling cell shows. Failing that, what the kind of file and the whole numbers show."""
    unclear, whole = [], []
    for cell in cells:
        if "." not in cell and "," not in cell:
            whole.append(cell.strip())
        elif _EITHER.fullmatch(text := _bare(cell)):
            unclear.append(cell)
        elif any(character.isdigit() for character in text):
            last = max(".,", key=text.rfind)
            return _OTHER_MARK[last] if text.count(last) > 1 else last
    if not unclear:
        return "."
    mark = "." if "." in unclear[0] else ","
    digits = {len(cell) for cell in whole if cell.isdecimal() and cell != "0"}
    if (mark == "." and separator == ",") or max(digits, default=0) > 3:
        return mark
    # Among decimals, some would have lost a trailing zero; and a whole number beside them would be rare.
    if digits and (separator == "," or len(unclear) >= _ENOUGH_CELLS):
        return _OTHER_MARK[mark]
    text = _bare(unclear[0])
    thousands, fraction = text.replace(mark, ""), text.replace(mark, ".")
    raise BadCell(
        unclear[0], f"may be {thousands} or {fraction}, and no other cell shows which: write {thousands} or {text}0"
    )
