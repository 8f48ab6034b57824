"""Raise each alert once."""

from typing import TYPE_CHECKING

from weekcast.engine.chunks import Chunks, Shelf
from weekcast.schemas.outputs import Alert

if TYPE_CHECKING:
    from weekcast.engine.board import Board


class Alerts:
    """The alerts raised so far."""

    def __init__(self) -> None:
        self._raised: Shelf[str, Alert] = Shelf("alerts", str, Alert)

    def all(self) -> list[Alert]:
        return sorted(self._raised.values(), key=lambda alert: (alert.week, alert.id))

    def mark_stale(self, week: int) -> None:
        """Counts or figures have changed for this week."""

    def update(self, board: "Board", revise: bool) -> list[Alert]:
        return []

    def changes(self) -> dict[str, bytes | None]:
        return self._raised.changes()

    def load(self, chunks: Chunks) -> None:
        self._raised.load(chunks)
