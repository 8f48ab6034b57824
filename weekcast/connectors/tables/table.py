"""A table's cells, with their headings and line numbers."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from weekcast.connectors.tables.cells import BadCell, heading_key, is_missing, looks_like_number
from weekcast.connectors.tables.coded import Coded, Indexes, Mask
from weekcast.connectors.tables.dates import parse_dates
from weekcast.connectors.tables.numbers import parse_numbers, plain_numbers
from weekcast.schemas import limits
from weekcast.schemas.csv_text import unguarded
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.wording import first_few

Value = TypeVar("Value")
Cells = NDArray[np.object_]

_SAMPLED_CELLS = 9


@dataclass(frozen=True, eq=False)
class Table:
    """Rows of text that are all as wide as the header. Columns and rows are named by their index."""

    source: str
    header: list[str]
    rows: Cells
    lines: Indexes
    """The line of the file on which each row starts."""
    titles: list[str] = field(default_factory=list)
    """The rows above the header."""
    separator: str = ","
    """Between commas, as in a typed format, a point in a number is a decimal point."""
    line_word: str = "line"
    """What the file's own program calls a line."""
    is_private: bool = False
    """The rows are about people, so no message quotes a cell."""
    notes: tuple[str, ...] = ()
    """What the user should know about how it was read."""
    stood_under: dict[int, int] = field(default_factory=dict)
    """For a column that was gathered from many, the column with the heading that each cell had in the file."""
    open_end: tuple[int, str] | None = None
    """The line and the text of the last cell, if no line break or quote follows it, so that it may be cut."""
    is_windows_text: bool = False
    """It is not Unicode and no encoding was named, so it was read as Windows-1252."""

    def find(self, *headings: str) -> int | None:
        """The column with the first of these headings that the table has. Spelling counts only to break a tie."""
        for heading in headings:
            found = [at for at, key in enumerate(self._keys) if key == heading_key(heading)]
            if len(found) > 1:
                found = [at for at in found if self.header[at].casefold() == heading.strip().casefold()] or found
            if len(found) > 1:
                raise WeekcastError(f"{self.source}: two columns are headed `{heading}`")
            if found:
                return found[0]
        return None

    def require(self, *headings: str) -> int:
        column = self.find(*headings)
        if column is None:
            raise WeekcastError(f"{self.source}: no column is headed `{headings[0]}`; it has {listed(self.header, 40)}")
        return column

    def place(self, row: int) -> str:
        return f"{self.line_word} {self.lines[row]}"

    def error(self, row: int, problem: str) -> WeekcastError:
        return WeekcastError(f"{self.source}, {self.place(row)}: {problem}")

    def cell_error(self, row: int, column: int, problem: str) -> WeekcastError:
        cell = "the cell" if self.is_private else repr(self.rows[row, column].strip()[:40])
        heading = self.rows[row, self.stood_under[column]] if column in self.stood_under else self.header[column]
        return self.error(row, f"in column `{heading}`, {cell} {problem}")

    def only(self, rows: Indexes | Mask) -> "Table":
        if rows.dtype == bool and rows.all():
            return self
        return replace(self, rows=self.rows[rows], lines=self.lines[rows])

    def noting(self, note: str) -> "Table":
        return replace(self, notes=(*self.notes, note))

    def with_columns(self, columns: Mapping[str, Sequence[str] | Cells]) -> "Table":
        added = [np.array(cells, dtype=object) for cells in columns.values()]
        return replace(self, header=[*self.header, *columns], rows=np.column_stack([self.rows, *added]))

    def with_cells(self, columns: Sequence[int], change: Callable[[str], str]) -> "Table":
        rows = self.rows.copy()
        for column in columns:
            rows[:, column] = self.coded(column).array(change, object)
        return replace(self, rows=rows)

    def coded(self, column: int) -> Coded[str]:
        """The column's texts, without the spaces around them."""
        if column not in self._coded:
            self._coded[column] = Coded.of(self.rows[:, column].tolist()).map(lambda cell: unguarded(cell.strip()))
        return self._coded[column]

    def texts(self, column: int) -> list[str]:
        return self.coded(column).array(str, object).tolist()

    def sample(self, column: int) -> list[str]:
        """A few of the column's cells that are not missing, from top to bottom."""
        cells = self.rows[:: max(1, len(self.rows) // _SAMPLED_CELLS), column].tolist()
        if all(map(is_missing, cells)):
            cells = self.coded(column).values
        return [cell.strip() for cell in cells if not is_missing(cell)][: 2 * _SAMPLED_CELLS]

    def is_text(self, column: int) -> bool:
        """Whether it has words and no number."""
        if any(map(looks_like_number, self.rows[:2, column])):
            return False
        cells = self.coded(column).values
        return not any(map(looks_like_number, cells)) and not all(map(is_missing, cells))

    def numbers(self, column: int) -> NDArray[np.float64]:
        """NaN where a cell is empty or says that it is missing."""
        return self.matrix([column])[:, 0]

    def matrix(self, columns: Sequence[int]) -> NDArray[np.float64]:
        """As `numbers`, with a row for each row and a column for each of `columns`."""
        cells = self.rows.take(columns, axis=1).ravel().tolist()
        values = plain_numbers(cells, self.separator)
        if values is None:
            try:
                found = parse_numbers(dict.fromkeys(cells), self.separator)
            except BadCell as error:
                row, at = divmod(cells.index(error.cell), len(columns))
                problem = "is not a clear number" if self.is_private else error.problem
                raise self.cell_error(row, columns[at], problem) from None
            values = np.fromiter(map(found.__getitem__, cells), float, len(cells))
        return values.reshape(len(self.rows), len(columns))

    def dates(self, column: int) -> list[datetime | None]:
        """None where a cell is missing."""
        return self.coded(column).array(self.parsed(column, parse_dates).get, object).tolist()

    def parsed(self, column: int, parse: Callable[[Collection[str]], dict[str, Value]]) -> dict[str, Value]:
        """Give `parse` the column's distinct texts that are not missing, and name the place of one that it refuses."""
        texts = self.coded(column)
        try:
            return parse([text for text in texts.values if not is_missing(text)])
        except BadCell as error:
            raise self.cell_error(texts.first_row(error.cell), column, error.problem) from None

    @cached_property
    def _keys(self) -> list[str]:
        return [heading_key(heading) for heading in self.header]

    @cached_property
    def _coded(self) -> dict[int, Coded[str]]:
        return {}


def check_size(source: str, rows: int, cells: int) -> None:
    """A row or a cell takes far more memory than its bytes, so their numbers have limits of their own."""
    if rows > limits.TABLE_LINES:
        raise WeekcastError(f"{source}: over the limit of {limits.TABLE_LINES:,} lines")
    if cells > limits.CELLS:
        raise WeekcastError(f"{source}: over the limit of {limits.CELLS:,} cells")


def listed(names: Sequence[str], most: int = 12) -> str:
    """Names for a message."""
    return first_few([f"`{' '.join(name[:80].split())}`" for name in names], most)
