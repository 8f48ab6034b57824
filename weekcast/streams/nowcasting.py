"""Drive the `Board`: give it the partial counts, update it when that is due, and store it with its outputs."""

import asyncio
import time
from collections.abc import Callable

from weekcast.connectors.storage.framing import Joiner
from weekcast.connectors.storage.store import POSITION, Message, Store, output_message
from weekcast.engine.board.board import Board
from weekcast.engine.messages import Partial
from weekcast.engine.state import Chunks
from weekcast.schemas.times import WEEK_SECONDS
from weekcast.streams.counting import Cadence
from weekcast.streams.pacing import Pacing
from weekcast.streams.roles import Slice, StateLock

_INBOX_BYTES = 32_000_000
_STAGE_NOWCASTS = 30_000
"""A long history is modelled and stored in stages. This many nowcasts take about 150 MB, and some seconds."""
_BEHIND_SECONDS = 10.0
_HISTORY_SECONDS = 3 * WEEK_SECONDS
_HISTORY_SHARE = 0.5


class Nowcasting:
    """The role of the partial counts' one partition. The board is touched only in a thread, under the lock."""

    def __init__(
        self,
        board: Board,
        store: Store,
        partitions: int,
        cadence: Cadence,
        position: int = 0,
        on_stored: Callable[[Chunks], None] = lambda changes: None,
    ) -> None:
        self._board, self._store, self._partitions, self._on_stored = board, store, partitions, on_stored
        self._behind_seconds = cadence.heartbeat_seconds + _BEHIND_SECONDS
        self.position = self.stored_position = position
        self.held = False
        """No update is made for now, because more input is known to be coming."""
        self._lock = StateLock()
        self._flushes_waiting = 0
        self._joiner = Joiner()
        self._inbox: list[bytes] = []
        self._inbox_bytes = 0
        self._caught_up = False
        self._pacing = Pacing(time.monotonic())
        self._volumes = self._measure()

    async def take(self, piece: Slice) -> None:
        """Only queue the records, unless too many wait: a slow model must not hold up the consumer."""
        for offset, record in zip(piece.batch.positions, piece.batch.records, strict=True):
            if offset >= self.position and (whole := self._joiner.add(offset, record)):
                self._inbox.append(whole)
                self._inbox_bytes += len(whole)
        self.position = max(self.position, piece.end)
        self._caught_up = piece.caught_up_at is not None
        if self._inbox_bytes > _INBOX_BYTES:
            async with self._lock:
                await self._apply_inbox()

    async def step(self) -> None:
        async with self._lock:
            position = await self._apply_inbox()
            now, backlog = time.monotonic(), self._is_behind()
            revise = self._pacing.wants_revision(now, backlog)
            if not self.held and (revise or self._pacing.wants_update(now, self._board.closing.settled, backlog)):
                await self._update(position, revise)

    async def flush(self) -> None:
        """An update under way stops after its present stage, so that Ctrl-C or a rebalance need not wait for all."""
        self._flushes_waiting += 1
        async with self._lock:
            self._flushes_waiting -= 1
            position = await self._apply_inbox()
            await self._commit(position, await asyncio.to_thread(self._board.changes), [])

    async def finish(self) -> None:
        """Bring every output up to date, at the end of the input."""
        async with self._lock:
            await self._update(await self._apply_inbox(), revise=True, last=True)

    async def is_live(self) -> bool:
        """Whether the wall clock may stand for event time: the input is current, and no history came of late."""
        async with self._lock:
            before, self._volumes = self._volumes, self._measure()
            old, total = (after - earlier for earlier, after in zip(before, self._volumes, strict=True))
            loading = old > 0 and old >= _HISTORY_SHARE * total
            return self._board.closing.live and not (loading or self.held or self._is_behind())

    def _measure(self) -> tuple[float, float]:
        """How much has been counted for weeks long past, and in all."""
        recent = self._board.settings.calendar.week_of(time.time() - _HISTORY_SECONDS)
        sizes = [(week, size) for weeks in self._board.counts.activity.values() for week, (size, _) in weeks.items()]
        return sum(size for week, size in sizes if week < recent), sum(size for _, size in sizes)

    def _is_behind(self) -> bool:
        """Some partition has a backlog or no worker, or the partial counts themselves have a backlog."""
        progress = self._board.closing.progress.values()
        if not self._caught_up or len(progress) < self._partitions:
            return True
        return min(one.through for one in progress) < time.time() - self._behind_seconds

    async def _apply_inbox(self) -> int:
        """Return the offset to go on from, if the board is stored as it is now."""
        records, self._inbox, self._inbox_bytes = self._inbox, [], 0
        position = self._joiner.oldest_offset(self.position)
        news = await asyncio.to_thread(self._apply, records) if records else []
        if news:
            is_traffic = all(partial.tallies and not partial.figures for partial in news)
            self._pacing.note_news(time.monotonic(), is_traffic)
        return position

    def _apply(self, records: list[bytes]) -> list[Partial]:
        """Return those that were more than a heartbeat."""
        news = []
        for partial in map(Partial.decode, records):
            held = self._board.closing.progress.get(partial.partition)
            if held is None or held.offset != partial.progress.offset or partial.tallies or partial.figures:
                news.append(partial)
            self._board.apply(partial)
        return news

    async def _update(self, position: int, revise: bool, last: bool = False) -> None:
        def update() -> tuple[list[Message], Chunks, float]:
            started = time.thread_time()
            outputs = self._board.update(revise, lambda: self._flushes_waiting > 0, last, _STAGE_NOWCASTS)
            messages = list(map(output_message, outputs))
            return messages, self._board.changes(), time.thread_time() - started

        started, closed, cpu_seconds, has_more = time.monotonic(), self._board.closing.closed, 0.0, True
        while has_more:
            messages, changes, spent = await asyncio.to_thread(update)
            await self._commit(position, changes, messages)
            del messages, changes
            cpu_seconds, has_more = cpu_seconds + spent, self._board.nowcasts.has_more and not self._flushes_waiting
        self._pacing.note_update(time.monotonic(), cpu_seconds, revise)
        if self._flushes_waiting:
            self._pacing.note_news(time.monotonic())  # Models may be left.
        elif not revise and self._board.closing.closed != closed:
            self._pacing.note_news(started)  # The current nowcasts have yet to move on to the new week.

    async def _commit(self, position: int, changes: Chunks, messages: list[Message]) -> None:
        if changes or messages:
            await self._store.commit({**changes, POSITION: b"%d" % position}, messages)
            self.stored_position = position
            self._on_stored(changes)
