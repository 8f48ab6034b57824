"""Put new states in the place of the counters' stored ones, after an upgrade or a repair."""

from collections.abc import Sequence

from weekcast.connectors.storage.framing import numbered_pieces
from weekcast.connectors.storage.store import PARTIALS, POSITION, Message
from weekcast.engine.counting.counter_state import CounterState
from weekcast.engine.counting.forwarding import UNMARKED
from weekcast.engine.state import Chunks, Layout


def replacement(stored: Sequence[Chunks], states: Sequence[CounterState]) -> tuple[list[Chunks], list[Message]]:
    """Each partition's changes, and the partial counts to send with them. Each goes on reading where it was."""
    is_of_format_1 = any(layout and layout.has_ids_by_author for layout in map(Layout.stored, stored))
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
