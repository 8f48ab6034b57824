"""What the files that a team imports hold."""

from typing import Literal

from weekcast.schemas.settings.base import Section


class ImportRule(Section, frozen=True):
    """An `[[imports]]` table: the flags of `weekcast import` for some tables, which the inbox uses too."""

    files: str = "*"
    """A pattern for the file's name, in any letter case. Of several that match, the longest applies."""
    target: str | None = None
    """A table that names no target holds official figures of this."""
    source: str | None = None
    region: str | None = None
    column: str | None = None
    days: Literal["sum", "mean"] | None = None

    def __post_init__(self) -> None:
        if self.target and self.source:
            raise ValueError("`target` makes a table official figures and `source` signals: give only one")
