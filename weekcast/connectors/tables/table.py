"""A table's cells, with their headings and line numbers."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import chain
from operator import itemgetter
from typing import TypeVar
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from weekcast.connectors.tables.cells import MISSING, BadCell
from weekcast.connectors.tables.dates import parse_dates
from weekcast.connectors.tables.numbers import parse_numbers, plain_numbers
from weekcast.schemas.csv_text import unguarded
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.wording import first_few

Value = TypeVar("Value")


def heading_key(heading: str) -> str:
    """A heading without its letter case, accents, spaces and punctuation.

    >>> heading_key(" Week_Ending "), heading_key("Año")
    ('weekending', 'ano')
    """
    return re.sub(r"[\W_]+", "", normalize("NFKD", heading.casefold()))


@dataclass(frozen=True)
class Table:
    """Rows that are all as wide as the header. Columns and rows are named by their index."""

    source: str
    header: list[str]
    rows: list[list[str]]
    lines: list[int]
    """The line of the file on which each row starts."""
    titles: list[str]
    """The rows above the header."""
    separator: str

    def find(self, *headings: str) -> int | None:
        """The column with the first of these headings that the table has."""
        keys = [heading_key(heading) for heading in self.header]
        for heading in headings:
            if keys.count(key := heading_key(heading)) > 1:
                raise WeekcastError(f"{self.source}: two columns are headed `{heading}`")
            if key in keys:
                return keys.index(key)
        return None

    def require(self, *headings: str) -> int:
        column = self.find(*headings)
        if column is None:
            raise WeekcastError(f"{self.source}: no column is headed `{headings[0]}`; it has {listed(self.header)}")
        return column

    def error(self, row: int, problem: str) -> WeekcastError:
        return WeekcastError(f"{self.source}, line {self.lines[row]}: {problem}")

    def only(self, rows: Sequence[int]) -> "Table":
        return replace(self, rows=[self.rows[row] for row in rows], lines=[self.lines[row] for row in rows])

    def texts(self, column: int) -> list[str]:
        return [unguarded(row[column].strip()) for row in self.rows]

    def numbers(self, column: int) -> NDArray[np.float64]:
        """NaN where a cell is empty or says that it is missing."""
        return self.matrix([column])[:, 0]

    def matrix(self, columns: Sequence[int]) -> NDArray[np.float64]:
        """As `numbers`, with a row for each row and a column for each of `columns`."""
        cells = self._cells(columns)
        values = plain_numbers(cells, self.separator)
        if values is None:
            found = self.parsed(columns, lambda distinct: parse_numbers(distinct, self.separator))
            values = np.fromiter(map(found.__getitem__, cells), float, len(cells))
        return values.reshape(len(self.rows), len(columns))

    def dates(self, column: int) -> list[datetime | None]:
        """None where a cell is missing."""
        found = self.parsed([column], lambda cells: parse_dates([c for c in cells if c.strip().lower() not in MISSING]))
        return [found.get(row[column]) for row in self.rows]

    def parsed(self, columns: Sequence[int], parse: Callable[[Collection[str]], dict[str, Value]]) -> dict[str, Value]:
        """Give `parse` the columns' distinct cells, and name the place of one that it refuses."""
        cells = self._cells(columns)
        try:
            return parse(dict.fromkeys(cells))
        except BadCell as error:
            row, place = divmod(cells.index(error.cell), len(columns))
            raise self.error(row, f"in column `{self.header[columns[place]]}`, {error}") from None

    def _cells(self, columns: Sequence[int]) -> list[str]:
        if not columns:
            return []
        picked = map(itemgetter(*columns), self.rows)
        return list(chain.from_iterable(picked) if len(columns) > 1 else picked)


def listed(names: Sequence[str], most: int = 12) -> str:
    """Names for a message."""
    return first_few([f"`{name[:60]}`" for name in names], most)
