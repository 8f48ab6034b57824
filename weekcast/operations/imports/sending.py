"""Carry out the plan of an import: journal it, send its events, and wait until they are counted."""

import asyncio
import gc
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

from weekcast.connectors.importing.journal import (
    JournalEntry,
    names_in,
    read_journal,
    traces,
    write_entry,
)
from weekcast.engine.board.board import Board
from weekcast.operations.deployment import Deployment, KafkaDeployment
from weekcast.operations.imports.planning import ImportPlan
from weekcast.schemas.codec import encode
from weekcast.schemas.events import Event, News, Pageview, Signal

NOT_YET_COUNTED = "; sent, but not yet counted: `weekcast doctor` may tell why"
_BATCH_EVENTS = 50_000
_TURN_SECONDS = 600.0
_WORKER_SECONDS = 30.0
_POLL_SECONDS = 1.0


def one_at_a_time(deployment: Deployment) -> AbstractContextManager[object]:
    """Hold this from making a plan until it is carried out, and while undoing."""
    return deployment.lock("import", _TURN_SECONDS)


def carry_out(deployment: Deployment, plan: ImportPlan) -> str:
    """Send what is new, wait for the outputs to follow, and say what was done."""
    events, notes = plan.events(), deployment.notes()
    if not events:
        if not deployment.board(or_empty=True).nowcasts.are_current:
            send(deployment, [])  # An interrupted import stored its rows, and left models to run.
        return f"{plan.source}: nothing to import: {plan.summary()}"
    entry = JournalEntry(time.time(), plan.source, plan.changes, len(plan.others), plan.ends_in_break)
    entry.names = names_in(plan.others)
    for event in plan.others:
        if isinstance(event, Signal | Pageview | News):
            event.imported = entry.time
    write_entry(notes, entry)
    send(deployment, events)
    entry.stage = "sent"
    write_entry(notes, entry)
    number = [one.time for one in read_journal(notes)].index(entry.time) + 1
    done = f"{plan.source}: import {number}: {plan.summary()}"
    if not wait_until(deployment, lambda board: count_traces(entry, board) == len(entry.changes)):
        return done + NOT_YET_COUNTED
    entry.stage = "counted"
    write_entry(notes, entry)
    return done


def send(deployment: Deployment, events: Sequence[Event]) -> None:
    async def deliver_all() -> None:
        async with deployment.sink() as deliver:
            for start in range(0, len(events), _BATCH_EVENTS):
                await deliver([encode(event) for event in events[start : start + _BATCH_EVENTS]])

    # A board's parts refer to each other, so only the collector frees the copies that are read before and during this.
    gc.collect()
    asyncio.run(deliver_all())
    gc.collect()


def wait_until(deployment: Deployment, is_counted: Callable[[Board], bool], seconds: float = _WORKER_SECONDS) -> bool:
    """Give a worker time to count what was sent and to revise its nowcasts. A folder has done both already."""
    deadline = time.monotonic() + (seconds if isinstance(deployment, KafkaDeployment) else 0)
    while True:
        board = deployment.board(or_empty=True)
        counted = is_counted(board)
        if time.monotonic() >= deadline or (counted and board.closing.is_current and board.nowcasts.are_current):
            return counted
        time.sleep(_POLL_SECONDS)


def count_traces(entry: JournalEntry, board: Board) -> int:
    return sum(1 for _ in traces(entry, board.figures, board.settings.calendar))
