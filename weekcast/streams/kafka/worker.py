"""The pipeline as a Faust worker on Kafka. Any number of them share the partitions, and one runs the board."""

import asyncio
import logging
import signal
import threading
import time
from contextlib import AsyncExitStack, suppress
from functools import partial
from importlib import import_module
from typing import Any

import faust
from aiokafka.errors import InconsistentGroupProtocolError, KafkaError
from faust.types import TP

from weekcast.connectors.engines import load_board, load_text_tools
from weekcast.connectors.kafka.connection import client_options
from weekcast.connectors.kafka.notes import KafkaNotes
from weekcast.connectors.kafka.sink import event_sink
from weekcast.connectors.kafka.state_log import reading_state
from weekcast.connectors.kafka.store import KafkaStore, shared_mark, shared_secret
from weekcast.connectors.kafka.topics import BOARD, COUNTS, MARKS, ensure_topics, repartitioned
from weekcast.connectors.storage.store import EVENTS, PARTIALS, Deliver
from weekcast.engine.counting.counter import Counter
from weekcast.engine.counting.text_reading import TextTools
from weekcast.engine.state import Chunks
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings import Settings
from weekcast.schemas.settings.kafka import KafkaSettings
from weekcast.streams.app import App
from weekcast.streams.counting import Cadence, Counting
from weekcast.streams.garbage import return_freed_memory, share_freed_memory
from weekcast.streams.kafka.batch_consumer import BatchConsumer
from weekcast.streams.kafka.membership import assignor_named, disagreement, protocol_name, refusal
from weekcast.streams.kafka.migration import migrate
from weekcast.streams.kafka.rejections import RejectingOnce
from weekcast.streams.kafka.seat import Seat
from weekcast.streams.nowcasting import Nowcasting
from weekcast.streams.pipeline import Pipeline
from weekcast.streams.roles import Role
from weekcast.web.status import Status

_PUBLISH_SECONDS = 2.0
_SILENT_SECONDS = 15.0
_STOP_SECONDS = 8.0
_TRIM_SECONDS = 5.0
_CHECK_SECONDS = 0.5
_IMPORTED_IN_CIRCLES = ("numba", "numba.extending", "numba.typed", "scipy.linalg")
"""Two partitions' threads that import one of these at the same moment may each find the other's half done."""

_log = logging.getLogger(__name__)


class Worker(Pipeline):
    """It keeps nothing on its own disk. Making one creates the topics that are missing."""

    def __init__(self, settings: Settings, accept_loss: bool = False) -> None:
        share_freed_memory()
        for name in _IMPORTED_IN_CIRCLES:
            import_module(name)
        self._partitions = ensure_topics(settings)[EVENTS]
        super().__init__(settings, self._partitions)
        self._kafka, self._accept_loss = settings.kafka, accept_loss
        self._protocol = protocol_name(settings)
        self._cadence = Cadence(0.2, 1.0, settings.kafka.checkpoint_seconds)
        self._seats: dict[TP, tuple[Seat[Any], asyncio.Task[object]]] = {}
        self._tools: TextTools | None = None
        self._loading_tools = threading.Lock()
        self._joined = False
        self._deliver: Deliver | None = None

    async def run(self) -> None:
        """Work until SIGTERM or SIGINT, and then hand the partitions back with a checkpoint."""
        loop, kafka = asyncio.get_running_loop(), self._kafka
        loop.set_exception_handler(_report_unless_from_kafka)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(self.stop))
        try:
            async with AsyncExitStack() as stack:
                starting = asyncio.create_task(stack.enter_async_context(self.running()))
                stopping = asyncio.create_task(self._stopping.wait())
                await asyncio.wait([starting, stopping], return_when=asyncio.FIRST_COMPLETED)
                stopping.cancel()
                if not self._failure:  # Starting may wait long for the brokers, and a signal must end that too.
                    starting.cancel()
                with suppress(asyncio.CancelledError):
                    await starting
                    _log.info("working on %s at %s; views at %s", kafka.topic(EVENTS), kafka.brokers, self.url)
                await self.wait()
        except (KafkaError, TimeoutError) as error:
            raise refusal(kafka, error) or WeekcastError(f"Kafka at {kafka.brokers}: {error!r}") from None
        _log.info("stopped")

    async def deliver(self, records: list[bytes]) -> None:
        self._deliver = self._deliver or await self._stack.enter_async_context(event_sink(self.settings))
        await self._deliver(records)

    def status(self) -> Status:
        seats, now = [seat for seat, _ in self._seats.values()], time.time()
        reading = all(seat.role and now - self._consumer.answered_at(seat.tp) < _SILENT_SECONDS for seat in seats)
        ready = self._joined and reading and not (self.app.rebalancing or self._stopping.is_set())
        lag = {
            str(seat.tp.partition): max(0, (self._consumer.highwater(seat.tp) or 0) - seat.role.position)
            for seat in seats
            if ready and isinstance(seat.role, Counting)
        }
        return Status(ready, sorted(self._roles(EVENTS)), self.leads, lag)

    async def _open(self, stack: AsyncExitStack) -> None:
        kafka, self._stack = self._kafka, stack
        self._secret, self._mark = await shared_secret(kafka), await shared_mark(kafka)
        self._board_reader = await stack.enter_async_context(reading_state(kafka, BOARD))
        board = await self._board_reader.state()
        self._show(board)
        await migrate(self.settings, self._partitions, board)

        options = _faust_options(kafka) | {"PartitionAssignor": assignor_named(self._protocol)}
        app = App(kafka.prefix, self.settings.web, loop=asyncio.get_running_loop(), **options)
        app.transport.Consumer = BatchConsumer  # type: ignore[misc]
        changelog = app.topic(kafka.topic(MARKS), key_serializer="json", acks=False)
        self._marks = app.Table("marks", partitions=self._partitions, changelog_topic=changelog)
        events, partials = (app.topic(kafka.topic(n), value_serializer="raw", acks=False) for n in (EVENTS, PARTIALS))
        self._build(app, events, partials)
        app.every(_PUBLISH_SECONDS, "publish offsets", self._publish_offsets)
        app.every(_TRIM_SECONDS, "return memory", return_freed_memory)
        app.on_partitions_revoked.connect(self._on_revoked)
        app.on_partitions_assigned.connect(self._on_assigned)
        app.on_rebalance_complete.connect(self._on_rebalanced)
        stack.callback(self.attach(self._watch_membership()).cancel)

    async def _begin(self) -> None:
        self.attach(self._follow_board())

    @property
    def _consumer(self) -> BatchConsumer:
        assert isinstance(self.app.consumer, BatchConsumer)
        return self.app.consumer

    def _notes(self) -> KafkaNotes:
        return KafkaNotes(self.settings)

    def _load_tools(self) -> TextTools:
        """All of this worker's counters share them."""
        with self._loading_tools:
            self._tools = self._tools or load_text_tools(self.settings)
            return self._tools

    def _roles(self, topic: str) -> dict[int, Role]:
        return {tp.partition: seat for tp, (seat, _) in self._seats.items() if tp.topic == self._kafka.topic(topic)}

    async def _tick(self) -> None:
        try:
            await super()._tick()
        except WeekcastError as error:
            _log.warning("no tick was written: %s", error)

    async def _is_live(self) -> bool:
        roles = [seat.role for seat, _ in self._seats.values()]
        return any([await role.is_live() for role in roles if isinstance(role, Nowcasting)])

    async def _flush(self) -> None:
        """A checkpoint saves the next owner some work, and is not worth waiting for."""
        flushing = self.attach(super()._flush())
        await asyncio.wait([flushing], timeout=min(_STOP_SECONDS, self._kafka.session_seconds / 2))

    async def _on_revoked(self, *signal: Any, **details: Any) -> None:
        """Seats are kept for now: most come back to this worker, and fencing shows if another had them meanwhile."""
        await self._flush()

    async def _on_assigned(self, *signal: Any, **details: Any) -> None:
        for tp in self._seats.keys() - self._consumer.assignment():
            seat, keeper = self._seats.pop(tp)
            seat.role = None
            keeper.cancel()

    async def _on_rebalanced(self, *signal: Any, **details: Any) -> None:
        """Faust has recovered the table."""
        kafka = self._kafka
        for tp in sorted(self._consumer.assignment() - self._seats.keys()):
            if tp.topic == kafka.topic(PARTIALS) and tp.partition == 0:
                self._add_seat(tp, BOARD, self._new_nowcasting)
            elif tp.topic == kafka.topic(EVENTS) and tp.partition < self._partitions:
                self._add_seat(tp, COUNTS, partial(self._new_counting, tp.partition))
            elif tp.topic == kafka.topic(EVENTS):
                self.fail(repartitioned(kafka, self._partitions))
        self._joined = True

    def _add_seat(self, tp: TP, state_topic: str, new_role: Any) -> None:
        seat: Seat[Any] = Seat(self._kafka, tp, self._consumer, self._accept_loss)
        keeper = seat.keep(partial(KafkaStore, self._kafka, state_topic, tp.partition), new_role)
        self._seats[tp] = (seat, self.attach(keeper))

    def _new_counting(self, partition: int, store: KafkaStore, chunks: Chunks, position: int) -> Counting:
        settings, partitions = self.settings, self._partitions
        counter = Counter(settings, self._secret, self._load_tools, partition, partitions, chunks, self._mark)
        if (
            self._accept_loss
        ):  # Partial counts may have expired too, and sending the events again would not make them anew.
            counter.resend_all()
        return Counting(counter, RejectingOnce(store, self._marks, partition), self._cadence, position)

    def _new_nowcasting(self, store: KafkaStore, chunks: Chunks, position: int) -> Nowcasting:
        board = load_board(self.settings, self._partitions)
        board.load(chunks)
        return Nowcasting(board, store, self._partitions, self._cadence, position)

    async def _watch_membership(self) -> None:
        """A killed worker stays in the group until its session ends, so other settings are given that long to go."""
        kafka, left_out_at = self._kafka, None
        while True:
            await asyncio.sleep(_CHECK_SECONDS)
            try:
                await self._consumer.check_errors()
            except InconsistentGroupProtocolError:
                if left_out_at is None:
                    left_out_at = time.monotonic()
                    _log.warning("waiting for workers with another version or other settings to leave")
                if time.monotonic() - left_out_at > kafka.session_seconds + _STOP_SECONDS:
                    raise await asyncio.to_thread(disagreement, kafka, self._protocol) from None
            except KafkaError as error:
                if refusal(kafka, error) or not self._consumer.is_coordinating:
                    raise
                _log.warning("joining the other workers is tried again after: %r", error)

    async def _follow_board(self) -> None:
        while True:
            self._show(await self._board_reader.next_changes())

    async def _publish_offsets(self) -> None:
        offsets = {tp: seat.role.stored_position for tp, (seat, _) in self._seats.items() if seat.role}
        if offsets and not self.app.rebalancing:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._consumer.publish_offsets(offsets), self._kafka.session_seconds)


def _report_unless_from_kafka(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """A failed producer fails every pending send, and its seat has logged the first."""
    if not isinstance(context.get("exception"), KafkaError):
        loop.default_exception_handler(context)


def _faust_options(kafka: KafkaSettings) -> dict[str, Any]:
    client = client_options(kafka)
    credentials: Any = client["ssl_context"]
    if kafka.sasl_mechanism:
        credentials = faust.SASLCredentials(
            username=client["sasl_plain_username"],
            password=client["sasl_plain_password"],
            ssl_context=client["ssl_context"],
            mechanism=kafka.sasl_mechanism,
        )
    return {
        "broker": [f"kafka://{address}" for address in client["bootstrap_servers"]],
        "broker_credentials": credentials,
        "broker_client_id": client["client_id"],
        "broker_session_timeout": kafka.session_seconds,
        "broker_heartbeat_interval": min(1.0, kafka.session_seconds / 4),
        "broker_rebalance_timeout": max(30.0, kafka.session_seconds),
        "broker_request_timeout": max(30.0, kafka.session_seconds) + 10,
        "consumer_max_fetch_size": 1024 * 1024,
        "consumer_metadata_max_age_ms": 10_000,
        "stream_wait_empty": False,
        "table_standby_replicas": 0,
        "topic_allow_declare": False,
        "topic_disable_leader": True,
    }
