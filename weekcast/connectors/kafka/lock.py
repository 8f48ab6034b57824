"""A lock that holds across machines: membership of a consumer group that admits only one.

Each process names the group's protocol after itself, and the brokers refuse a member whose protocol differs from the
present one's. They drop a member that is silent for `session_seconds`, so the lock ends with its process.
"""

import asyncio
import logging
import threading
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any

from aiokafka import AIOKafkaConsumer, ConsumerRebalanceListener, errors
from aiokafka.coordinator.assignors.roundrobin import RoundRobinPartitionAssignor

from weekcast.connectors.kafka.connection import client_options
from weekcast.connectors.kafka.state_log import stop_consumer
from weekcast.connectors.kafka.topics import NOTES, ensure_topics
from weekcast.connectors.storage.folder import InUse
from weekcast.connectors.storage.store import IsHeld
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings import Settings
from weekcast.schemas.settings.kafka import KafkaSettings

_JOIN_SECONDS = 60
_RETRY_SECONDS = 1.0
_TICK_SECONDS = 0.1
_NEVER_MS = 2**31 - 1
_log = logging.getLogger(__name__)


@contextmanager
def group_lock(settings: Settings, name: str, wait_seconds: float = 0) -> Iterator[IsHeld]:
    """Raise `InUse` if another process still has the lock after the wait."""
    ensure_topics(settings, [NOTES])
    deadline = time.monotonic() + wait_seconds
    while True:
        member = _Member(settings.kafka, settings.kafka.topic(name))
        try:
            if member.joined.result():
                yield member.is_held
                return
        finally:
            member.leave()
        if time.monotonic() > deadline:
            raise InUse(f"another weekcast is at work on {settings.kafka.topic(name)}: try again when it has finished")
        time.sleep(_RETRY_SECONDS)


class _Member(ConsumerRebalanceListener):
    """It has a thread of its own, so that its heartbeats go on whatever the holder does."""

    def __init__(self, kafka: KafkaSettings, group: str) -> None:
        self._kafka, self._group = kafka, group
        self.joined: Future[bool] = Future()
        self._awake_at, self._is_lost = time.monotonic(), False
        self._leaving = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._stay()), name=group, daemon=True)
        self._thread.start()

    def is_held(self) -> bool:
        """A process that was frozen may have been dropped, and not have heard of it yet."""
        self._is_lost |= time.monotonic() - self._awake_at > self._kafka.session_seconds / 2
        return not self._is_lost

    def leave(self) -> None:
        self._leaving.set()
        if self.joined.done():
            self._thread.join()

    def on_partitions_revoked(self, revoked: Any) -> None:
        self._is_lost |= self.joined.done()

    def on_partitions_assigned(self, assigned: Any) -> None:
        pass

    async def _stay(self) -> None:
        kafka = self._kafka
        consumer = AIOKafkaConsumer(
            **client_options(kafka),
            group_id=self._group,
            partition_assignment_strategy=[type("Own", (RoundRobinPartitionAssignor,), {"name": uuid.uuid4().hex})],
            enable_auto_commit=False,
            session_timeout_ms=int(kafka.session_seconds * 1000),
            heartbeat_interval_ms=int(min(1.0, kafka.session_seconds / 4) * 1000),
            max_poll_interval_ms=_NEVER_MS,
        )
        try:
            is_member = await self._join(consumer)
            self._awake_at = time.monotonic()
            self.joined.set_result(is_member)
            while not self._leaving.is_set():
                await asyncio.sleep(_TICK_SECONDS)
                if self.is_held():
                    self._awake_at = time.monotonic()
        except Exception as error:
            self.joined.set_exception(WeekcastError(f"Kafka at {kafka.brokers}: cannot join {self._group}: {error!r}"))
        finally:
            await stop_consumer(consumer)

    async def _join(self, consumer: AIOKafkaConsumer) -> bool:
        consumer.subscribe([self._kafka.topic(NOTES)], listener=self)  # A member needs a topic. Nothing is read.
        try:
            await asyncio.wait_for(consumer.start(), _JOIN_SECONDS)
        except errors.InconsistentGroupProtocolError:
            return False
        except errors.GroupAuthorizationFailedError:  # An alert that comes twice is better than none.
            _log.warning("the brokers' ACLs deny the consumer group %s, so no second process is kept out", self._group)
        return True
