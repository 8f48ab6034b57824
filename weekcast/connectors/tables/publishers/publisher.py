"""What is known about one publisher's tables."""

from collections.abc import Callable
from dataclasses import dataclass

from weekcast.connectors.tables.across import Given
from weekcast.connectors.tables.table import Table
from weekcast.schemas.weeks import Calendar


@dataclass(frozen=True)
class Publisher:
    name: str
    calendar: Calendar
    country: str | None
    """The country of its places, if its total is always that country's."""
    made: Callable[[Table], bool]
    tidy: Callable[[Table, Given], tuple[Table, Given]]
    """The table as a plain one, and its columns' roles, of which the user's own come first."""
    is_always_official: bool = True
    """Whether its tables name their targets, and so need no flag."""


def has_headings(*headings: str) -> Callable[[Table], bool]:
    return lambda table: all(table.find(heading) is not None for heading in headings)
