"""Repair a deployment that is not running. Every repair ends by rebuilding the board's counts from the counters'."""

import time
from contextlib import closing
from dataclasses import dataclass

from weekcast.connectors.storage.folder import COUNTER, Folder, is_read_mark
from weekcast.connectors.storage.store import Message
from weekcast.engine.counting.mending import Unwanted, drop, put_clock_back
from weekcast.engine.counting.rehoming import rehome
from weekcast.engine.state import Chunks
from weekcast.operations.deployment import Deployment, FolderDeployment, on_kafka
from weekcast.operations.imports import send
from weekcast.operations.maintenance.states import (
    in_stored_calendar,
    partitions_of,
    require_no_workers,
    stored_counters,
)
from weekcast.schemas.errors import WeekcastError
from weekcast.streams.replacing import replacement


@dataclass(frozen=True)
class Repair:
    """What to do besides rebuilding the board."""

    unwanted: Unwanted | None = None
    clock: float | None = None
    """The moment to put the clock back to."""


def would_drop(deployment: Deployment, unwanted: Unwanted) -> list[str]:
    """The sources and series that a repair would remove something of. Nothing changes."""
    return _repaired(deployment, Repair(unwanted), stored_counters(deployment))[2]


def repair(deployment: Deployment, wanted: Repair) -> list[str]:
    """Do all of it or none, and return what was dropped. On Kafka, the outputs follow when a worker starts."""
    if not isinstance(deployment, FolderDeployment):
        require_no_workers(deployment)
        return on_kafka(deployment, _repair_topics(deployment, wanted, partitions_of(deployment)))
    stored_counters(deployment)  # This refuses a folder without state, which opening it would make.
    with closing(Folder(deployment.path)) as folder:
        chunks = folder.chunks(COUNTER)
        (changes,), messages, dropped = _repaired(deployment, wanted, [chunks])
        kept = {name: chunk for name, chunk in chunks.items() if is_read_mark(name)}
        folder.commit(COUNTER, {**changes, **kept}, messages)
    send(deployment, [])
    return dropped


async def _repair_topics(deployment: Deployment, wanted: Repair, partitions: int) -> list[str]:
    from weekcast.connectors.kafka.store import commit_together
    from weekcast.connectors.kafka.topics import COUNTS
    from weekcast.connectors.kafka.whole_state import claimed

    async with claimed(deployment.settings.kafka, [(COUNTS, one) for one in range(partitions)]) as (stores, stored):
        changes, messages, dropped = _repaired(deployment, wanted, stored)
        await commit_together(stores, changes, messages)
    return dropped


def _repaired(
    deployment: Deployment, wanted: Repair, stored: list[dict[str, bytes]]
) -> tuple[list[Chunks], list[Message], list[str]]:
    settings, dropped = in_stored_calendar(deployment, stored), set[str]()
    states = rehome(settings, stored, len(stored), same_topic=True)
    for state in states:
        if wanted.unwanted:
            dropped |= drop(state, wanted.unwanted)
        if wanted.clock is not None:
            put_clock_back(state, settings, wanted.clock, time.time())
    if wanted.unwanted and not dropped:
        raise WeekcastError(f"{deployment} holds nothing of that name: `weekcast export` lists what it has")
    return *replacement(stored, states), sorted(dropped)
