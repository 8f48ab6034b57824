"""A deployment's topics."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import TypeVar

from kafka import KafkaAdminClient
from kafka.errors import CoordinatorNotAvailableError, KafkaConnectionError, TopicAlreadyExistsError, for_code

from weekcast.connectors.kafka.connection import MESSAGE_BYTES, explained, sync_options
from weekcast.connectors.storage.store import ALERTS, EVENTS, NOWCASTS, PARTIALS, REJECTED
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings import Settings
from weekcast.schemas.settings.kafka import KafkaSettings
from weekcast.schemas.times import DAY_SECONDS, HOUR_SECONDS, WEEK_SECONDS

COUNTS = "counts-state"
BOARD = "board-state"
KEY = "key"
NOTES = "notes"
MARKS = "marks-changelog"
ALL_TOPICS = (EVENTS, PARTIALS, NOWCASTS, ALERTS, REJECTED, COUNTS, BOARD, KEY, NOTES, MARKS)
"""Those that a worker makes."""
BULLETINS = "bulletins"
CURSORS = "cursors"

_BESIDE_EVENTS = (COUNTS, MARKS)
_APPEAR_SECONDS = 30.0

T = TypeVar("T")


def existing_topics(kafka: KafkaSettings) -> dict[str, int]:
    """Those of the deployment's topics that exist, and how many partitions each has."""
    with _admin(kafka) as admin:
        return _partitions(admin, kafka)


def ensure_topics(settings: Settings, names: Sequence[str] = ALL_TOPICS) -> dict[str, int]:
    """Create the topics that are missing, and return how many partitions each has. Others are left as they are."""
    kafka = settings.kafka
    with _admin(kafka) as admin:
        if EVENTS in names:
            _create(admin, settings, {EVENTS: kafka.partitions})
        partitions = _partitions(admin, kafka).get(EVENTS, kafka.partitions)
        found = _create(admin, settings, {name: partitions if name in _BESIDE_EVENTS else 1 for name in names})
    for name in names:
        if name in _BESIDE_EVENTS and found[name] != partitions:
            raise repartitioned(kafka, found[name])
    return found


def group_protocol(kafka: KafkaSettings) -> str | None:
    """The name of the protocol that the running workers speak, or None if there are none."""
    with _admin(kafka) as admin:
        group = _patiently(lambda: admin.describe_groups([kafka.prefix]))[kafka.prefix]
    return group["protocol_data"] if group["members"] else None


def repartitioned(kafka: KafkaSettings, counted_on: int) -> WeekcastError:
    return WeekcastError(
        f"{kafka.topic(EVENTS)} was counted on {counted_on} partitions and now has another number, so repeats would go "
        "unnoticed: use `weekcast backup`, and restore under another topic prefix"
    )


def _configuration(settings: Settings, name: str) -> dict[str, object]:
    if name in (EVENTS, PARTIALS, REJECTED):
        # They hold authors or their hashes, which must not outlive the retention of ids.
        seconds = min(settings.kafka.retention_days * DAY_SECONDS, settings.retention_weeks * WEEK_SECONDS)
        return {
            "cleanup.policy": "delete",
            "retention.ms": int(seconds * 1000),
            "retention.bytes": -1,
            "segment.ms": DAY_SECONDS * 1000,
            "message.timestamp.type": "LogAppendTime",
        }
    if name == KEY:
        return {"cleanup.policy": "delete", "retention.ms": -1, "retention.bytes": -1}
    if name in (NOWCASTS, ALERTS, NOTES, BULLETINS):
        return {"cleanup.policy": "compact"}
    if name == CURSORS:  # A stream's cursor changes every second, and only a finished segment is compacted.
        return {"cleanup.policy": "compact", "segment.ms": HOUR_SECONDS * 1000}
    return {
        "cleanup.policy": "compact",
        "segment.bytes": 32 * 1024 * 1024,
        # A reader sees one whole checkpoint if it reads the topic within the first lag. By the second, what was
        # forgotten is gone from the broker's disk too.
        "min.compaction.lag.ms": 10 * 60 * 1000,
        "max.compaction.lag.ms": 6 * HOUR_SECONDS * 1000,
    }


def _create(admin: KafkaAdminClient, settings: Settings, wanted: dict[str, int]) -> dict[str, int]:
    kafka = settings.kafka
    found = _partitions(admin, kafka)
    if missing := wanted.keys() - found.keys():
        replicas = kafka.replication_factor or min(3, len(_patiently(admin.describe_cluster)["brokers"]))
        shared = {"max.message.bytes": MESSAGE_BYTES, "min.insync.replicas": max(1, replicas - 1)}
        topics = {
            kafka.topic(name): {
                "num_partitions": wanted[name],
                "replication_factor": replicas,
                "configs": {key: str(value) for key, value in (shared | _configuration(settings, name)).items()},
            }
            for name in missing
        }
        for result in admin.create_topics(topics, raise_errors=False)["topics"]:
            if result["error_code"] not in (0, TopicAlreadyExistsError.errno):
                reason = result.get("error_message") or for_code(result["error_code"]).__name__
                raise WeekcastError(f"Kafka at {kafka.brokers} did not create {result['name']}: {reason}")
    deadline = time.monotonic() + _APPEAR_SECONDS
    while missing := wanted.keys() - found.keys():
        if time.monotonic() > deadline:
            raise WeekcastError(f"Kafka at {kafka.brokers} does not list {kafka.topic(min(missing))}: check its ACLs")
        time.sleep(0.05)
        found = _partitions(admin, kafka)
    return found


def _partitions(admin: KafkaAdminClient, kafka: KafkaSettings) -> dict[str, int]:
    names = {kafka.topic(name): name for name in (*ALL_TOPICS, BULLETINS, CURSORS)}
    topics = _patiently(lambda: admin.describe_topics(list(names)))
    return {names[topic["name"]]: len(topic["partitions"]) for topic in topics if topic["partitions"]}


def _patiently(ask: Callable[[], T]) -> T:
    """A broker that has just died is listed for some seconds more, and new ones have yet to choose a coordinator."""
    deadline = time.monotonic() + _APPEAR_SECONDS
    while True:
        try:
            return ask()
        except (KafkaConnectionError, CoordinatorNotAvailableError):
            if time.monotonic() > deadline:
                raise
            time.sleep(0.1)


@contextmanager
def _admin(kafka: KafkaSettings) -> Iterator[KafkaAdminClient]:
    with explained(kafka), closing(KafkaAdminClient(**sync_options(kafka))) as admin:
        yield admin
