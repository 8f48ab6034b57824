"""The embedded pipeline for code that is not asynchronous."""

import asyncio
import collections
import threading
import time
from collections.abc import Callable, Coroutine, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from weekcast.engine.board.board import Board
from weekcast.engine.counting.intake import Batch, decode_batch
from weekcast.engine.event_weeks import event_weeks, final_tick
from weekcast.schemas.codec import encode
from weekcast.schemas.outputs import Rejected
from weekcast.schemas.settings import Settings
from weekcast.streams.embedded.pipeline import EmbeddedPipeline

T = TypeVar("T")
Account = Callable[[int, Sequence[Rejected]], None]
"""Is told how many records of a batch were usable, and which were not."""


class Session:
    """A running embedded pipeline, whose event loop has a thread of its own. Make one with `embedded`."""

    def __init__(self, pipeline: EmbeddedPipeline, loop: asyncio.AbstractEventLoop) -> None:
        self.pipeline, self._loop = pipeline, loop
        self._weeks: collections.Counter[int] = collections.Counter()

    def count(self, batches: Iterable[Batch], account: Account = lambda usable, rejected: None) -> None:
        """Count one file. What the folder has counted of it before is left out."""
        calendar = self.pipeline.settings.calendar
        for batch, notes in self.pipeline.repeats.split(batches):
            if notes is None:
                events, rejected = decode_batch(batch, calendar)
                self._weeks += event_weeks(events, calendar)
                account(batch.usable(events, rejected), rejected)
            else:
                fed = self.call(self.pipeline.count(batch, notes))
                self._weeks += fed.weeks
                account(fed.usable, fed.rejected)

    def store(self) -> None:
        """Return once all that was counted is safe."""
        self.call(self.pipeline.store_counts())

    def finish(self, final: bool = False) -> Board:
        """Bring every output up to date. `final` first closes the last week of what this session was given."""
        if final and (tick := final_tick(self._weeks, self.pipeline.settings.calendar, time.time())):
            self.call(self.pipeline.deliver([encode(tick)]))
        self.call(self.pipeline.finish())
        return self.pipeline.board

    def attach(self, work: Coroutine[Any, Any, object]) -> None:
        """As `Pipeline.attach`."""
        self._loop.call_soon_threadsafe(self.pipeline.attach, work)

    def wait(self) -> None:
        """Go on until interrupted, or until the pipeline fails."""
        self.call(self.pipeline.wait())

    def call(self, work: Coroutine[Any, Any, T]) -> T:
        """Run a coroutine on the pipeline's loop."""
        return asyncio.run_coroutine_threadsafe(self.pipeline.guard(work), self._loop).result()


@contextmanager
def embedded(settings: Settings, folder: Path, serve: bool = False) -> Iterator[Session]:
    """Open the folder as its only writer. The board is held until `finish`, or `session.pipeline.hold(False)`."""
    started: Future[Session] = Future()
    ended: Future[None] = Future()
    leave: Future[None] = Future()

    async def run() -> None:
        async with EmbeddedPipeline(settings, folder, serve, held=True).running() as pipeline:
            started.set_result(Session(pipeline, asyncio.get_running_loop()))
            await asyncio.wrap_future(leave)

    def run_thread() -> None:
        try:
            ended.set_result(asyncio.run(run()))
        except BaseException as error:
            (ended if started.done() else started).set_exception(error)

    thread = threading.Thread(target=run_thread, name="pipeline", daemon=True)
    thread.start()
    try:
        yield started.result()
    finally:
        leave.set_result(None)
        thread.join()
    ended.result()


def run_events(settings: Settings, folder: Path, batches: Iterable[Sequence[object]], final: bool = False) -> Board:
    """Run the pipeline on lists of events (structs, dicts or JSON), and return the board."""
    with embedded(settings, folder) as session:
        session.count(_numbered(batches))
        return session.finish(final)


def _numbered(batches: Iterable[Sequence[object]]) -> Iterator[Batch]:
    line = 1
    for events in filter(None, batches):
        records = [event if isinstance(event, bytes) else encode(event) for event in events]
        yield Batch.numbered(records, "events", time.time(), line)
        line += len(records)
