"""A Faust consumer that hands on each fetch of a partition as one event, a `Slice`.

Faust spends 70 µs on an event, far more than counting a post takes. The private hooks of Faust and aiokafka
that this takes are all in this file.

The offset to read from is set by `read_from`, never by the group's committed offsets, which only show lag. Faust may
drop fetched events in a rebalance, so each slice says where it starts and its taker checks for gaps.
"""

import logging
import time
from collections import OrderedDict
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.consumer.fetcher import FetchResult
from aiokafka.errors import KafkaError
from faust.transport.drivers import aiokafka as driver
from faust.types import TP
from faust.types.tuples import ConsumerMessage

from weekcast.connectors.kafka.records import batch_of
from weekcast.connectors.kafka.state_log import stop_consumer
from weekcast.streams.roles import Slice

_WAIT_SECONDS = 0.25
_GATHER_BYTES = 256 * 1024
"""The broker waits that long for this much, since a fetch costs as much as counting hundreds of records."""


class _Fetched(OrderedDict[TopicPartition, Any]):
    """aiokafka's buffer of responses. Those for slices keep their records as parsed, saving an object for each."""

    def __init__(self, changelogs: set[str]) -> None:
        super().__init__()
        self._changelogs = changelogs

    def __setitem__(self, place: TopicPartition, response: Any) -> None:
        if isinstance(response, FetchResult) and place.topic not in self._changelogs:
            response._partition_records._consumer_record = lambda place, record: record
        super().__setitem__(place, response)


class _Thread(driver.AIOKafkaConsumerThread):
    logger = logging.getLogger("faust")

    def __post_init__(self) -> None:
        super().__post_init__()
        self.wanted: dict[TP, int | None] = {}
        """Requests from the agents' thread. None pauses a partition."""
        self.answered_at: dict[TP, float] = {}
        self._cursors: dict[TP, int | None] = {}
        self._assignment: object = None

    async def on_start(self) -> None:
        await super().on_start()
        self._ensure_consumer()._fetcher._records = _Fetched(self.app.tables.changelog_topics)

    async def on_thread_stop(self) -> None:
        if self._consumer is not None:
            await stop_consumer(self._consumer)
        await super().on_thread_stop()

    def _create_worker_consumer(self, transport: Any) -> AIOKafkaConsumer:
        consumer = super()._create_worker_consumer(transport)
        consumer._isolation_level = "read_committed"
        consumer._fetch_max_wait_ms = int(_WAIT_SECONDS * 1000)
        consumer._fetch_min_bytes = _GATHER_BYTES
        consumer._fetch_max_bytes = 2 * self.app.conf.consumer_max_fetch_size
        return consumer

    async def _fetch_records(
        self, consumer: AIOKafkaConsumer, active_partitions: set[TP], timeout: Any = None, max_records: Any = None
    ) -> Any:
        subscription = consumer._subscription.subscription
        assignment = subscription and subscription.assignment
        ours = {tp for tp in (assignment.tps if assignment else ()) if not self.consumer._is_changelog_tp(tp)}
        self._seek(consumer, assignment, ours)
        active = set(active_partitions)
        fetched = await super()._fetch_records(consumer, active, _WAIT_SECONDS, max_records)
        slices = {tp: records for tp, records in fetched.items() if self.consumer._is_changelog_tp(tp)}
        if assignment and assignment.active:
            for tp in ours & active:
                start, state = self._cursors.get(tp), assignment.state_value(tp)
                if start is not None and state.has_valid_position and state.timestamp:
                    self._cursors[tp], self.answered_at[tp] = state.position, state.timestamp / 1000
                    caught_up_at = self.answered_at[tp] if state.position >= state.highwater else None
                    batch = batch_of(tp.topic, fetched.get(tp, []))
                    slices[tp] = [Slice(batch, tp.partition, start, state.position, caught_up_at)]
        return slices

    def _seek(self, consumer: AIOKafkaConsumer, assignment: Any, partitions: set[TP]) -> None:
        moved = set(partitions) if assignment is not self._assignment else set()
        self._assignment = assignment
        while self.wanted:
            tp, self._cursors[tp] = self.wanted.popitem()
            moved.add(tp)
        for tp in partitions & moved:
            place, offset = TopicPartition(*tp), self._cursors.get(tp)
            consumer.seek(place, offset or 0)
            (consumer.pause if offset is None else consumer.resume)(place)

    async def check_errors(self) -> None:
        self._ensure_consumer()._coordinator.check_errors()

    async def publish(self, offsets: Mapping[TP, int]) -> None:
        with suppress(KafkaError):
            await self._ensure_consumer().commit({TopicPartition(*tp): offset for tp, offset in offsets.items()})


class BatchConsumer(driver.Consumer):
    """Tables' changelogs pass through as usual. Every other topic must be declared with `acks=False`."""

    logger = logging.getLogger("faust")
    _thread: _Thread

    def read_from(self, tp: TP, offset: int | None) -> None:
        """Go on at this offset, or with None pause."""
        self._thread.wanted[tp] = offset

    def answered_at(self, tp: TP) -> float:
        """When the broker last answered a fetch of the partition."""
        return self._thread.answered_at.get(tp, 0.0)

    async def publish_offsets(self, offsets: Mapping[TP, int]) -> None:
        """For Kafka's tools, to show lag."""
        await self._thread.call_thread(self._thread.publish, offsets)

    @property
    def is_coordinating(self) -> bool:
        """False once an unforeseen error has ended the task that keeps this worker in the group."""
        return not self._thread._ensure_consumer()._coordinator._coordination_task.done()

    async def check_errors(self) -> None:
        """Raise what went wrong in joining the group. aiokafka does not try again until then, and Faust never asks."""
        if self._thread.started and self._thread._consumer and self._thread._consumer._coordinator:
            await self._thread.call_thread(self._thread.check_errors)

    async def seek_to_committed(self) -> Mapping[TP, int]:
        return {}

    def on_buffer_full(self, tp: TP) -> None:
        """A full queue holds up fetching as it is. Faust would also pause the partition, and not always resume it."""

    def verify_event_path(self, now: float, tp: TP) -> None:
        """Faust's warnings rest on acknowledgements."""

    def _new_consumer_thread(self) -> _Thread:
        return _Thread(self, loop=self.loop, beacon=self.beacon)

    def _to_message(self, tp: TP, record: Any) -> ConsumerMessage:
        if not isinstance(record, Slice):
            return super()._to_message(tp, record)
        # With offset 0 throughout, Faust neither drops a slice that was read again nor records gaps.
        generation = self.app.consumer_generation_id
        value: Any = record
        return ConsumerMessage(*tp, 0, time.time(), 0, [], None, value, None, 0, 0, tp, generation_id=generation)
