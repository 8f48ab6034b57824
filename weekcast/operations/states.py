"""A deployment's stored state as a whole, for backups, repairs and checks."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from weekcast.connectors.storage.folder import read_folder
from weekcast.engine.state import Chunks, Layout
from weekcast.operations.calendars import with_calendar
from weekcast.operations.deployment import Deployment, FolderDeployment
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings import Settings
from weekcast.schemas.weeks import Calendar

T = TypeVar("T")


def stored_counters(deployment: Deployment) -> list[dict[str, bytes]]:
    """Each partition's last checkpoint. The deployment may be running."""
    if isinstance(deployment, FolderDeployment):
        return read_folder(deployment.path)[0].counters
    from weekcast.connectors.kafka.whole_state import read_counters

    return on_kafka(deployment, read_counters(deployment.settings.kafka, partitions_of(deployment)))


def partitions_of(deployment: Deployment) -> int:
    """On how many partitions a deployment on Kafka was counted."""
    from weekcast.connectors.kafka.topics import COUNTS, existing_topics

    if not (partitions := existing_topics(deployment.settings.kafka).get(COUNTS)):
        raise WeekcastError(f"no worker has run on {deployment}: check --prefix, or name a folder with --state")
    return partitions


def in_stored_calendar(deployment: Deployment, counters: list[dict[str, bytes]] | list[Chunks]) -> Settings:
    """The settings with the calendar of the counters' state, of which there must be some."""
    if not (layout := next(filter(None, map(Layout.stored, counters)), None)):
        raise WeekcastError(f"{deployment} has stored no counts yet")
    return with_calendar(deployment.settings, Calendar(layout.calendar))


def require_no_workers(deployment: Deployment) -> None:
    from weekcast.connectors.kafka.topics import group_protocol

    if group_protocol(deployment.settings.kafka) is not None:
        raise WeekcastError(f"workers are running on {deployment}: stop them first. Producers may go on")


def on_kafka(deployment: Deployment, work: Coroutine[Any, Any, T]) -> T:
    """Run the work, and turn the client's errors into a message."""
    from aiokafka.errors import KafkaError

    from weekcast.connectors.kafka.store import ClaimLost

    try:
        return asyncio.run(work)
    except (KafkaError, ClaimLost, TimeoutError) as error:
        raise WeekcastError(f"cannot reach the state of {deployment}, which is as it was: {error!r}") from None
