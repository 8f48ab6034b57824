"""Find a table in a text: its separator, its header, and the titles and notes around it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from unicodedata import normalize

from weekcast.connectors.files import display_name, read_text
from weekcast.connectors.tables.table import Table, heading_key
from weekcast.schemas import limits
from weekcast.schemas.csv_text import unguarded
from weekcast.schemas.errors import WeekcastError

Row = tuple[int, list[str]]

_SEPARATORS = "\t;|,"
"""The comma is last, so that it loses a tie: it also stands in numbers and names."""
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
    _check_cells(text.count(separator), source)
    rows = list(_rows(text, source, separator))
    if not rows:
        raise WeekcastError(f"{source}: the file is empty")
    at = _header_row([cells for _, cells in rows[:_SAMPLE_ROWS]], keys)
    header = rows[at][1]
    body = [(line, cells) for line, cells in rows[at + 1 :] if cells != header and not _is_comment(cells)]
    _check_cells(len(body) * len(header), source)
    if body and not text.endswith(("\n", "\r")):
        _check_complete(source, body, len(header))
    for line, cells in body:
        if len(cells) != len(header):
            if _width(cells) > len(header):
                problem = f"{len(cells)} cells under {len(header)} headings: quote any cell that holds {separator!r}"
                raise WeekcastError(f"{source}, line {line}: {problem}")
            cells[:] = (cells + [""] * len(header))[: len(header)]
    return Table(
        source=source,
        header=[unguarded(heading.strip()) for heading in header],
        rows=[cells for _, cells in body],
        lines=[line for line, _ in body],
        titles=[separator.join(cells[: _width(cells)]) for _, cells in rows[:at]],
        separator=separator,
    )


def check_lines(text: str, source: str) -> None:
    """A line takes far more memory once split than its bytes, so their number has a limit of its own."""
    if max(text.count("\n"), text.count("\r")) > limits.TABLE_LINES:
        raise WeekcastError(f"{source}: over the limit of {limits.TABLE_LINES:,} lines")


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
    best = max(fits, key=fits.__getitem__)
    known, split, even = fit(" ")
    return " " if (known, even) > fits[best][:2] and not fits[best][0] and even >= split - 2 else best


def _header_row(rows: list[list[str]], keys: set[str]) -> int:
    """The row with the most known headings or, if none has any, the first that is as wide as the table."""
    widths = [0 if _is_comment(cells) else _width(cells) for cells in rows]
    usual = Counter(reversed(widths)).most_common(1)[0][0]
    scores = [(_known(cells, keys) if _width(cells) >= min(usual, 2) else 0, _width(cells)) for cells in rows]
    if max(scores)[0]:
        return scores.index(max(scores))
    return next(at for at, width in enumerate(widths) if width >= usual)


def _check_cells(cells: int, source: str) -> None:
    if cells > limits.CELLS:
        raise WeekcastError(f"{source}: over the limit of {limits.CELLS:,} cells")


def _check_complete(source: str, body: list[Row], width: int) -> None:
    """For a file with no last line break, which is common enough to need a second sign."""
    line, cells = body[-1]
    is_note = len(cells) == 1 and " " in cells[0].strip()
    if len(cells) < width and not is_note and all(len(cells) >= width for _, cells in body[:-1]):
        raise WeekcastError(f"{source}, line {line}: the file is cut short: this row has {len(cells)} of {width} cells")


def _known(cells: list[str], keys: set[str]) -> int:
    return len(keys.intersection(heading_key(cell[:100]) for cell in cells[:_SAMPLE_ROWS])) if keys else 0


def _width(cells: list[str]) -> int:
    """Up to the last cell that is not empty."""
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1].strip()), 0)


def _is_comment(cells: list[str]) -> bool:
    """A hashtag is not one."""
    return cells[0].startswith(("# ", "##", "```")) or cells == ["#"]
