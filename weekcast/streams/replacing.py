"""Put new states in the place of the counters' stored ones, after an upgrade or a repair."""

from collections.abc import Sequence

from weekcast.connectors.storage.framing import numbered_pieces
from weekcast.connectors.storage.store import PARTIALS, POSITION, Message
from weekcast.engine.counting.counter_state import CounterState
from weekcast.engine.counting.forwarding import UNMARKED
from weekcast.engine.counting.rehoming import rehome
from weekcast.engine.state import Chunks, Layout
from weekcast.schemas.settings import Settings


def needs_migration(stored: Sequence[Chunks]) -> bool:
    """Whether any of the counters' states keeps ids in their authors' partitions, as format 1 does."""
    return any(layout and layout.has_ids_by_author for layout in map(Layout.stored, stored))


def migrated(settings: Settings, stored: Sequence[Chunks]) -> tuple[list[Chunks], list[Message]]:
    """The `replacement` that moves every id to the partition that its hash names."""
    return replacement(stored, rehome(settings, stored, len(stored), same_topic=True))


def replacement(stored: Sequence[Chunks], states: Sequence[CounterState]) -> tuple[list[Chunks], list[Message]]:
    """Each partition's changes, and the partial counts to send with them. Each goes on reading where it was."""
    is_of_format_1 = needs_migration(stored)
    changes: list[Chunks] = []
    messages = []
    for chunks, state in zip(stored, states, strict=True):
        pieces = numbered_pieces(state.partition, state.partial().encode())
        messages += [Message(PARTIALS, piece) for piece in pieces]
        kept = {name for name in chunks if name in (POSITION, UNMARKED) or name.startswith("received/")}
        changes.append(
            dict.fromkeys(chunks.keys() - kept) | state.changes() | ({UNMARKED: b""} if is_of_format_1 else {})
        )
    return changes, messages
