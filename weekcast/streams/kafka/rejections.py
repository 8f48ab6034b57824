"""Send on each bad record once, although the records since the last checkpoint are read again after a crash."""

from collections.abc import Sequence

import orjson
from faust.types import TableT

from weekcast.connectors.storage.store import REJECTED, Message, Store
from weekcast.engine.state import Chunks


class RejectingOnce:
    """A partition's store. The table holds the offset of its last rejection; a lost mark only causes repeats."""

    def __init__(self, store: Store, marks: TableT, partition: int) -> None:
        self._store, self._marks, self._partition = store, marks, partition
        self._last_sent: int = marks.get(str(partition), -1)

    async def commit(self, changes: Chunks, messages: Sequence[Message]) -> None:
        rejections = [(orjson.loads(one.value)["offset"], one) for one in messages if one.topic == REJECTED]
        fresh = [one for offset, one in rejections if offset > self._last_sent]
        await self._store.commit(changes, [one for one in messages if one.topic != REJECTED] + fresh)
        if fresh:
            # Assigning to the table itself works only while an agent handles an event, and a timer may have called.
            key, self._last_sent = str(self._partition), rejections[-1][0]
            self._marks.data[key] = self._last_sent
            self._marks.send_changelog(self._partition, key, self._last_sent)
