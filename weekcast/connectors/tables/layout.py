"""Find a table in a text: its separator, its header, and the titles and notes around it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice, zip_longest
from pathlib import Path
from unicodedata import normalize

import numpy as np

from weekcast.connectors.files import display_name, read_text
from weekcast.connectors.tables.cells import heading_key
from weekcast.connectors.tables.table import Table, check_size
from weekcast.schemas.csv_text import unguarded
from weekcast.schemas.errors import WeekcastError

Row = tuple[int, list[str]]

_SEPARATORS = "\t;|,"
"""The comma is last, so that it loses a tie: it also stands in numbers and names."""
_FIGURE = re.compile(r"\s*\d[\d\s.,/:-]*")
_SAMPLE_ROWS = 50
_SAMPLE_CHARS = 1_000_000
_DECLARED_SEPARATOR = re.compile(r'"?sep=(.)"?\r?\n', re.IGNORECASE)


def read_table(path: Path, headings: Collection[str] = ()) -> Table:
    """The table in a file. Any of the `headings` that it may have helps to tell its header from titles above it."""
    return parse_table(read_text(path), display_name(path), headings)


def read_rows(path: Path, *, raw: bool = False) -> Iterator[Row]:
    """The line number and cells of each row of a file that need not have a header. `# ` starts a comment line.

    With `raw`, which saves time on millions of rows, cells keep their spaces and any apostrophe from `csv_text`.
    """
    text = normalize("NFC", read_text(path))
    rows = _rows(text, display_name(path), _separator(text, set()))
    if re.search("^#", text, re.MULTILINE):
        rows = (row for row in rows if not _is_comment(row[1]))
    return rows if raw else ((line, [unguarded(cell.strip()) for cell in cells]) for line, cells in rows)


def parse_table(text: str, source: str, headings: Collection[str] = ()) -> Table:
    """As `read_table`, for the text of the file named `source`."""
    text = normalize("NFC", text)
    keys = {heading_key(heading) for heading in headings}
    separator = _separator(text, keys)
    check_lines(text, source)
    check_size(source, 0, text.count(separator))
    rows = _rows(text, source, separator)
    table = table_of(rows, source, keys, separator, may_be_cut=not text.endswith(("\n", "\r")))
    if len(table.rows) and (last := table.rows[-1, -1]) and text.endswith(separator + last):
        return replace(table, open_end=(int(table.lines[-1]), last))
    return table


def table_of(rows: Iterator[Row], source: str, keys: set[str], separator: str = ",", may_be_cut: bool = False) -> Table:
    """The table in rows that are not empty. `keys` are those of the headings that it may have."""
    top = list(islice(rows, _SAMPLE_ROWS))
    if not top:
        raise WeekcastError(f"{source}: the file is empty")
    titles, header, start = _head([cells for _, cells in top], keys)
    width, lines, flat = len(header), list[int](), list[str]()
    short: list[Row] = []
    for line, cells in chain(top[start:], rows):
        if cells == header or (cells[0][:1] in "#`" and _is_comment(cells)):
            continue
        if len(cells) != width:
            if _width(cells) > width:
                problem = f"{len(cells)} cells under {width} headings: quote any cell that holds {separator!r}"
                raise WeekcastError(f"{source}, line {line}: {problem}")
            if len(cells) < width:
                check_size(source, 0, len(flat) + width)
                short = [*short[:1], (line, cells)]
            cells = (cells + [""] * width)[:width]
        lines.append(line)
        flat += cells
    if may_be_cut and len(short) == 1 and short[0][0] == lines[-1]:
        _check_complete(source, short[0], width)
    return Table(
        source=source,
        header=[unguarded(heading.strip()) for heading in header],
        rows=np.fromiter(flat, object, len(flat)).reshape(len(lines), width),
        lines=np.array(lines, np.intp),
        titles=[separator.join(cells[: _width(cells)]) for cells in titles],
        separator=separator,
    )


def check_lines(text: str, source: str) -> None:
    check_size(source, max(text.count("\n"), text.count("\r")), 0)


def _rows(text: str, source: str, separator: str) -> Iterator[Row]:
    """Each row that is not empty."""
    ended = False

    def lines() -> Iterator[str]:
        nonlocal ended
        start = 0
        while start < len(text):  # In blocks, since StringIO takes four bytes a character.
            end = text.find("\n", start + _SAMPLE_CHARS) + 1 or len(text)
            yield from io.StringIO(text[start:end], newline="")
            start = end
        ended = True

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True)
    if _DECLARED_SEPARATOR.match(text):
        next(reader)
    line = reader.line_num + 1
    try:
        for cells in reader:
            if ended:
                raise WeekcastError(f"{source}, line {line}: a quote is never closed, or the file is cut short")
            if (cells and cells[0].strip()) or any(map(str.strip, cells)):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise WeekcastError(f"{source}, line {line}: not a table, or a quote is never closed: {error}") from None


def _separator(text: str, keys: set[str]) -> str:
    """The one that uncovers a known heading, splits the most rows, and splits them most evenly."""
    if declared := _DECLARED_SEPARATOR.match(text):
        return declared[1]

    def fit(separator: str) -> tuple[bool, int, int]:
        rows: list[list[str]] = []
        with suppress(WeekcastError):  # The sample may end inside quotes. The rows before that still count.
            rows.extend(cells for _, cells in islice(_rows(text[:_SAMPLE_CHARS], "", separator), _SAMPLE_ROWS))
        widths = Counter(len(cells) for cells in rows if len(cells) > 1 and not _is_comment(cells))
        return any(_known(cells, keys) for cells in rows), widths.total(), max(widths.values(), default=0)

    fits = {separator: fit(separator) for separator in _SEPARATORS}
    most = max(even for _, _, even in fits.values())
    # A title may hold a known word beside a comma, and a heading of two words one beside a space.
    best = max((one for one in fits if 3 * fits[one][2] >= most), key=fits.__getitem__)
    known, split, even = fit(" ")
    is_better = even > fits[best][1] or (known and even >= fits[best][1] and fits[best][2] < even)
    return " " if is_better and not fits[best][0] and even >= split - 2 else best


def _head(rows: list[list[str]], keys: set[str]) -> tuple[list[list[str]], list[str], int]:
    """The titles, the header, and the index of the first row below it."""
    widths = [0 if _is_comment(cells) else _width(cells) for cells in rows]
    counts = Counter(reversed(widths))
    # Notes of one cell may outnumber the rows of a short table.
    usual = max(counts, key=lambda width: (width > 1 and counts[width] > 1, counts[width]))
    at = _header_row(rows, widths, usual, keys)
    header, below = rows[at], rows[at + 1 : at + 2]
    if below and 2 * widths[at] <= usual == widths[at + 1] and not below[0][0].strip():
        # A pivot table names its two axes in one row, and the columns in the next.
        return rows[:at], [low.strip() or high for high, low in zip_longest(header, below[0], fillvalue="")], at + 2
    for top in (at, at - 1):
        if top >= 0 and len(rows[top]) + 1 == usual and _has_row_names(rows[top + 1 :], usual):
            return rows[:top], ["", *rows[top]], top + 1
    return rows[:at], header, at + 1


def _header_row(rows: list[list[str]], widths: list[int], usual: int, keys: set[str]) -> int:
    """The row with the most known headings or, if none has any, the first that is as wide as the table.

    A title or a row of data may hold a known word too. So the header is not looked for below the first full row that
    has figures, and a row that is much narrower than the table counts only right above a full one with no first cell.
    """
    full = [at for at, width in enumerate(widths) if width >= usual]
    last = next((at for at in full[1:] if any(map(_FIGURE.fullmatch, rows[at]))), len(rows))
    scores = [
        (_known(cells, keys), widths[at])
        if widths[at] >= min(usual, 2) and (2 * widths[at] > usual or (at + 1 in full and not rows[at + 1][0].strip()))
        else (0, 0)
        for at, cells in enumerate(rows[: last if usual > 2 else None])
    ]
    return scores.index(max(scores)) if max(scores)[0] else full[0]


def _has_row_names(rows: list[list[str]], width: int) -> bool:
    """R writes no heading over the names of the rows, which are then numbers or week numbers."""
    names = {cells[0] for cells in rows}
    return len(names) > 2 and all(len(cells) == width and re.fullmatch(r"\d\d?", cells[0]) for cells in rows)


def _check_complete(source: str, last: Row, width: int) -> None:
    """For a file whose only short row is its last, with no line break after it."""
    line, cells = last
    if len(cells) > 1 or " " not in cells[0].strip():  # Else it is a note.
        raise WeekcastError(f"{source}, line {line}: the file is cut short: this row has {len(cells)} of {width} cells")


def _known(cells: list[str], keys: set[str]) -> int:
    return len(keys.intersection(heading_key(cell[:100]) for cell in cells[:_SAMPLE_ROWS])) if keys else 0


def _width(cells: list[str]) -> int:
    """Up to the last cell that is not empty."""
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1].strip()), 0)


def _is_comment(cells: list[str]) -> bool:
    """A hashtag is not one."""
    return cells[0].startswith(("# ", "##", "```")) or cells == ["#"]
