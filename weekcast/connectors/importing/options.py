"""What the user can say about a file that the file does not say itself."""

from dataclasses import dataclass

from weekcast.connectors.tables.days import Days
from weekcast.schemas.settings.imports import ImportRule
from weekcast.schemas.weeks import Calendar


@dataclass(frozen=True)
class ImportOptions:
    calendar: Calendar
    target: str | None = None
    """Makes a plain table official figures. It names a file's only target, or picks one of several."""
    source: str | None = None
    """Makes a plain table signals, and names where they come from."""
    region: str | None = None
    """The region of a file that names none, or the one to keep of a file that does."""
    column: str | None = None
    """The heading of the values."""
    issued: float | None = None
    """When the official figures that give no such time were published."""
    days: Days | None = None
    """How a table's daily rows make a week."""
    projects: frozenset[str] = frozenset()
    """The Wikimedia projects to keep, such as `de.wikipedia`; empty for all."""
    pages: frozenset[str] = frozenset()
    """The pages to keep, with underscores; empty for all."""
    rule: ImportRule = ImportRule()  # noqa: RUF009
    """For a table, what the above leave unsaid. Its target is only for a table that names none."""

    def wants(self, project: str, page: str) -> bool:
        return (not self.projects or project in self.projects) and (not self.pages or page in self.pages)
