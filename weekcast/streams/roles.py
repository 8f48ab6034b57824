"""What the agents pass around, and to whom."""

import asyncio
from dataclasses import dataclass, field
from typing import Protocol

from weekcast.engine.counting.counter import Fed
from weekcast.engine.counting.intake import Batch
from weekcast.engine.state import Chunks


@dataclass(frozen=True, repr=False)
class Slice:
    """All the records of one partition from offset `start` up to `end`, as one Faust event. It may be empty."""

    batch: Batch
    partition: int = 0
    start: int = 0
    end: int = 0
    caught_up_at: float | None = None
    """A time at which the partition held nothing beyond `end`."""
    notes: Chunks = field(default_factory=dict)
    """Chunks to store together with these records' counts."""
    receipt: "asyncio.Future[Fed] | None" = None


class StateLock:
    """Guards a role's state. An error leaves that ahead of its store, so whoever waited for it gets the error too."""

    def __init__(self) -> None:
        self._lock = asyncio.Lock()
        self._error: BaseException | None = None

    async def __aenter__(self) -> None:
        await self._lock.acquire()
        if self._error:
            self._lock.release()
            raise self._error

    async def __aexit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._error = error
        self._lock.release()


class Role(Protocol):
    """The work on one partition: of the events, or of the partial counts."""

    async def take(self, piece: Slice) -> None:
        """Work in the next records."""

    async def step(self) -> None:
        """Do what has become due with time."""

    async def flush(self) -> None:
        """Store and send all that is pending."""
