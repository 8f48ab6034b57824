"""What a user can say about a table, by flag or in the settings."""

import re
from typing import Any, Literal

from msgspec import structs

from weekcast.schemas.settings.base import Section

ROLES = (
    *("week", "year", "date", "start", "end", "value", "region", "country"),
    *("target", "stratum", "issued", "delay", "name"),
)
"""What `--map` can call a column."""

Cells = str | int | tuple[str | int, ...]
"""One text or several. The settings may give a number without quotes."""


class TableOptions(Section, frozen=True, kw_only=True):
    """How to read a table. Each field is also a flag of every command that reads one."""

    target: str | None = None
    """Makes a plain table official figures. It names a file's only target, or picks one of several."""
    source: str | None = None
    """Makes a plain table signals, and names where they come from."""
    region: str | None = None
    """The region of a file that names none, or the one to keep of a file that does."""
    column: str | None = None
    """The heading of the values."""
    days: Literal["sum", "mean"] | None = None
    """How a table's daily rows make a week."""
    where: dict[str, Cells] = {}
    """Keep the rows that have this text, or one of these, under each heading."""
    map: dict[str, Cells] = {}
    """The heading of the column that has each role. An empty one says that no column has it."""
    country: str | None = None
    """The country whose parts the file names."""
    cases: bool = False
    """Each row is one case."""
    increments: bool = False
    """Each issue holds what was added since the one before."""
    encoding: str | None = None
    sheet: str | None = None
    """A workbook's sheet, by name or by number from 1."""
    missing: tuple[str, ...] = ()
    """Further texts that stand for no value, such as `<5`."""
    absent: Literal["zero", "missing"] | None = None
    """What a week with no row means among official figures. By default it is missing, unless the file proves zero."""

    def __post_init__(self) -> None:
        if self.target and self.source:
            raise ValueError("`target` makes a table official figures and `source` signals: give only one")
        if self.cases and self.increments:
            raise ValueError("`cases` is for a line list and `increments` for a reporting triangle: give only one")
        if self.source and (self.cases or self.increments):
            raise ValueError("`cases` and `increments` give official figures, and `source` signals: give only one")
        if self.absent == "zero" and (self.source or self.days or self.increments):
            raise ValueError("`absent` is for weekly official figures, and not for `source`, `days` or `increments`")
        if unknown := self.map.keys() - set(ROLES):
            raise ValueError(f"`map` has no role `{min(unknown)}`, only {', '.join(ROLES)}")
        if self.country and not re.fullmatch("[A-Za-z]{2}", self.country):
            raise ValueError(f"`country` is a code of two letters, such as BR, and not `{self.country}`")

    def given(self) -> dict[str, Any]:
        """The options for reading a table that differ from their defaults."""
        usual = structs.asdict(TableOptions())
        return {name: getattr(self, name) for name in usual if getattr(self, name) != usual[name]}


class ImportRule(TableOptions, frozen=True):
    """An `[[imports]]` table: the flags of `weekcast import` for some tables, which the inbox uses too.

    Its `target` is for a table that names none.
    """

    files: str = "*"
    """A pattern for the file's name, in any letter case. Of several that match, the longest applies."""


def texts_of(cells: Cells) -> list[str]:
    """
    >>> texts_of(2024), texts_of(("ILI", "ARI"))
    (['2024'], ['ILI', 'ARI'])
    """
    return [str(cell) for cell in (cells if isinstance(cells, tuple | list) else [cells])]
