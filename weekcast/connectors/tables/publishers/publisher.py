"""What a module must say about one publisher of official figures."""

from collections.abc import Callable
from dataclasses import dataclass

from weekcast.connectors.tables.series import Figure, Key
from weekcast.connectors.tables.table import Table
from weekcast.connectors.tables.week_column import Weeks
from weekcast.schemas.weeks import Calendar


@dataclass(frozen=True)
class Publisher:
    name: str
    calendar: Calendar
    headings: tuple[str, ...]
    """A table with all of these is this publisher's."""
    read: Callable[[Weeks, str | None], dict[Key, list[Figure]]]
    """The figures by target and region, from the usual column or the one that the user chose."""

    def made(self, table: Table) -> bool:
        return all(table.find(heading) is not None for heading in self.headings)
