"""What every feed is."""

from typing import Protocol

from weekcast.connectors.feeds.outlet import Outlet


class Feed(Protocol):
    name: str
    """For messages."""
    identity: str
    """What the cursor belongs to. A feed whose identity changes starts afresh."""
    interval_seconds: float
    """The pause after `fetch` returns."""

    async def fetch(self, outlet: Outlet) -> None:
        """Deliver what is new since the cursor. A stream goes on while its connection does, and then raises."""

    async def check(self) -> str:
        """With a few requests at most, say what the service offers, or raise `WeekcastError`."""
