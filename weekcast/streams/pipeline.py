"""The agents, timers and views. An embedded run and a Kafka worker differ only in channels and stores."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterable
from contextlib import AsyncExitStack, asynccontextmanager
from functools import cached_property
from typing import Any, Self, TypeVar

from faust import ChannelT, StreamT

from weekcast.connectors.engines import load_board
from weekcast.connectors.storage.notes import Notes
from weekcast.connectors.storage.store import EVENTS, PARTIALS
from weekcast.engine.board.board import Board
from weekcast.engine.board.profiles import without_reports
from weekcast.engine.state import Chunks
from weekcast.schemas.codec import encode
from weekcast.schemas.events import Tick
from weekcast.schemas.settings import Settings
from weekcast.streams.app import App
from weekcast.streams.desk import AlertDesk
from weekcast.streams.garbage import short_collections
from weekcast.streams.roles import Role, Slice
from weekcast.web.server.views import add_views
from weekcast.web.status import Status

TICK_SECONDS = 60.0
_STEP_SECONDS = 0.2
_PARTITIONS_AT_ONCE = 2
"""Half of counting is in compiled kernels, which let the other half of another batch run meanwhile."""

T = TypeVar("T")


class Pipeline(ABC):
    """Use it as `async with pipeline.running(): await pipeline.wait()`."""

    app: App

    def __init__(self, settings: Settings, partitions: int) -> None:
        self.settings = settings
        self.board: Board = load_board(settings, partitions)
        """A copy of the stored board, to read on the event loop."""
        self._stopping = asyncio.Event()
        self._failure: BaseException | None = None
        self._tasks: set[asyncio.Task[object]] = set()

    @property
    def url(self) -> str:
        """Where the views are served."""
        host = self.app.conf.web_bind
        return f"http://{f'[{host}]' if ':' in host else host}:{self.app.conf.web_port}/"

    @cached_property
    def desk(self) -> AlertDesk:
        """Where the views read and add analysts' marks."""
        return AlertDesk(self._notes(), lambda: self.board.alerts)

    @property
    def leads(self) -> bool:
        """This process runs the board. In a deployment, one does at a time."""
        return bool(self._roles(PARTIALS))

    @abstractmethod
    async def deliver(self, records: list[bytes]) -> None:
        """Add events, one JSON object a record. When this returns, they cannot be lost."""

    @abstractmethod
    def status(self) -> Status: ...

    @asynccontextmanager
    async def running(self) -> AsyncIterator[Self]:
        """Start, and at the end store what is pending and stop. The first error of any part is raised here."""
        async with AsyncExitStack() as stack:
            stack.enter_context(short_collections())
            await self._open(stack)
            stack.push_async_callback(self.app.stop)
            await self.guard(self.app.start())
            stack.push_async_callback(self._wind_down)
            await self._begin()
            yield self
        self._raise_failure()

    def attach(self, work: Coroutine[Any, Any, object]) -> "asyncio.Task[object]":
        """Run `work` until it ends or the pipeline stops. An error in it stops the pipeline."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._on_task_done)
        return task

    def stop(self) -> None:
        """Make `wait` return."""
        self._stopping.set()

    def fail(self, error: BaseException) -> None:
        """Stop, and store nothing more."""
        self._failure = self._failure or error
        self.stop()

    async def wait(self) -> None:
        await self._stopping.wait()
        self._raise_failure()

    async def guard(self, work: Awaitable[T]) -> T:
        """Await something that would never end if the pipeline failed."""
        task, stopping = asyncio.ensure_future(work), asyncio.ensure_future(self._stopping.wait())
        try:
            await asyncio.wait([task, stopping], return_when=asyncio.FIRST_COMPLETED)
            self._raise_failure()
            return await task
        finally:
            task.cancel()
            stopping.cancel()

    @abstractmethod
    async def _open(self, stack: AsyncExitStack) -> None:
        """Take hold of the state, and call `_build`."""

    @abstractmethod
    async def _begin(self) -> None:
        """The agents have started."""

    @abstractmethod
    def _roles(self, topic: str) -> dict[int, Role]:
        """By partition."""

    @abstractmethod
    async def _is_live(self) -> bool:
        """This process should write a tick now."""

    @abstractmethod
    def _notes(self) -> Notes: ...

    def _build(self, app: App, events: ChannelT, partials: ChannelT) -> None:
        self.app, app.on_crash = app, self.fail

        @app.agent(events, name="count", concurrency=_PARTITIONS_AT_ONCE)
        async def count(stream: StreamT[Slice]) -> None:
            async for piece in stream:
                await self._take(EVENTS, piece)

        @app.agent(partials, name="nowcast")
        async def nowcast(stream: StreamT[Slice]) -> None:
            async for piece in stream:
                await self._take(PARTIALS, piece)

        app.every(_STEP_SECONDS, "send", lambda: self._each(role.step for role in self._roles(EVENTS).values()))
        app.every(_STEP_SECONDS, "update", lambda: self._each(role.step for role in self._roles(PARTIALS).values()))
        app.every(TICK_SECONDS, "tick", lambda: self._each([self._tick]))
        if app.conf.web_enabled:
            app.remove_stock_views()
            add_views(app, self)

    def _show(self, changes: Chunks) -> None:
        self.board.load(without_reports(changes))

    async def _take(self, topic: str, piece: Slice) -> None:
        if role := self._roles(topic).get(piece.partition):
            await self._each([lambda: role.take(piece)])

    async def _tick(self) -> None:
        if await self._is_live():
            await self.deliver([encode(Tick(int(time.time())))])

    async def _each(self, steps: Iterable[Callable[[], Awaitable[None]]]) -> None:
        """A step is never cancelled half way."""
        for step in list(steps):
            await asyncio.shield(self._attempt(step))

    async def _attempt(self, step: Callable[[], Awaitable[None]]) -> None:
        """Faust would restart a failed agent on state that is half changed, so an error stops everything instead."""
        try:
            if not self._failure:
                await step()
        except Exception as error:
            self.fail(error)

    async def _flush(self) -> None:
        await self._each(role.flush for topic in (EVENTS, PARTIALS) for role in self._roles(topic).values())

    async def _wind_down(self) -> None:
        await self._flush()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _on_task_done(self, task: "asyncio.Task[object]") -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self.fail(error)

    def _raise_failure(self) -> None:
        if self._failure:
            raise self._failure
