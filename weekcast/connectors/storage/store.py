"""What the pipeline needs from the place that keeps its state and carries its messages: a folder, or Kafka."""

import os
from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple, Protocol

from weekcast.engine.counting.intake import Batch
from weekcast.engine.state import Chunks
from weekcast.schemas.codec import encode
from weekcast.schemas.outputs import Alert, Nowcast

EVENTS = "events"
PARTIALS = "partials"
NOWCASTS = "nowcasts"
ALERTS = "alerts"
REJECTED = "rejected"

POSITION = "position"
"""The chunk that says, in decimal, which offset of its input a state is to go on from."""


Deliver = Callable[[list[bytes]], Awaitable[None]]
"""Takes events as JSON, and returns once they cannot be lost."""

IsHeld = Callable[[], bool]
"""Says whether a lock is still this process's."""


class Message(NamedTuple):
    """A record for one of the topics above."""

    topic: str
    value: bytes
    key: bytes | None = None
    partition: int = 0


class Checkpoints(NamedTuple):
    """What a deployment that may be running has stored, and the input that came after each part of it."""

    counters: list[dict[str, bytes]]
    board: dict[str, bytes]
    partials: list[tuple[int, bytes]]
    """Offsets and pieces."""
    events: list[list[Batch]]
    """By partition."""
    outbox: list[Message]
    """Outputs that may not have been sent."""


def output_message(output: Nowcast | Alert) -> Message:
    """A nowcast's key is its id without the revision, so that compaction keeps only the newest of each."""
    if isinstance(output, Nowcast):
        return Message(NOWCASTS, encode(output), output.id.rpartition("/")[0].encode())
    return Message(ALERTS, encode(output), output.id.encode())


class Store(Protocol):
    """The only writer of one state: a partition's counts, or the board."""

    async def commit(self, changes: Chunks, messages: Sequence[Message]) -> None:
        """Store the changes, all or none, and send the messages.

        Once the changes are stored, no message is lost. No nowcast or alert is seen unless they are. After an error
        the state in memory is ahead of the store and must not be used again.
        """


def key_from_environment() -> bytes | None:
    """The key for hashing ids and authors, if the operator keeps it apart from the state."""
    return os.environ.get("WEEKCAST_HASH_KEY", "").encode() or None
