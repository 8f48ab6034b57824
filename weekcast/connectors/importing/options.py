"""What the user can say about a file that the file does not say itself."""

from collections.abc import Callable

from weekcast.connectors.tables import TablePlan
from weekcast.schemas.settings.imports import ImportRule, TableOptions
from weekcast.schemas.weeks import Calendar


class ImportOptions(TableOptions, frozen=True):
    """The options for a table, and those for any import."""

    calendar: Calendar
    issued: float | None = None
    """When the official figures that give no such time were published."""
    projects: frozenset[str] = frozenset()
    """The Wikimedia projects to keep, such as `de.wikipedia`; empty for all."""
    pages: frozenset[str] = frozenset()
    """The pages to keep, with underscores; empty for all."""
    rule: ImportRule = ImportRule()
    """For a table, what the options leave unsaid."""
    may_be_mmwr: bool = False
    """Nobody chose the calendar, so a table whose dates show MMWR weeks raises `OtherCalendar`."""
    is_compared: bool = False
    """The figures will be compared with a deployment's. So `issued` is left for those that differ, and every week
    that a table calls missing gets a null, and not only one that had a figure earlier in the table."""
    on_plan: Callable[[TablePlan], None] | None = None
    """Is told how each table was read."""

    def wants(self, project: str, page: str) -> bool:
        return (not self.projects or project in self.projects) and (not self.pages or page in self.pages)
