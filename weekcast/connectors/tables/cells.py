"""What the readers of numbers, dates and weeks share."""

MISSING = frozenset({"", "na", "n/a", "n.a.", "#n/a", "nan", "null", "none", "x", "-", "–", "—", ".", "..", ":"})
"""How tables say that there is no value, in lower case."""


class BadCell(ValueError):
    """A cell that cannot be read. The table finds its line from its text."""

    def __init__(self, cell: str, problem: str) -> None:
        super().__init__(f"{cell.strip()[:40]!r} {problem}")
        self.cell = cell
