"""Check a deployment from its settings to its history. Nothing is created, sent or changed."""

import asyncio
import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

from weekcast.connectors.delivery import check_destinations
from weekcast.connectors.engines import load_board, load_text_tools
from weekcast.connectors.feeds import check_feeds
from weekcast.connectors.files import read_text
from weekcast.connectors.importing.journal import read_journal
from weekcast.connectors.storage.folder import has_state
from weekcast.connectors.storage.store import EVENTS
from weekcast.engine.board.board import Board
from weekcast.engine.queries.checkup import Check, history_findings
from weekcast.engine.redefined import in_words
from weekcast.engine.snapshot import disagreements
from weekcast.operations.deployment import Deployment, FolderDeployment
from weekcast.operations.imports.inbox import REFUSED
from weekcast.operations.imports.published_tables import TableTarget
from weekcast.operations.maintenance.states import stored_counters
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings import Settings
from weekcast.schemas.times import format_time
from weekcast.schemas.wording import first_few
from weekcast.web.server.access import Access

_LEAST_FREE_BYTES = 500_000_000
_BEHIND_SECONDS = 120.0


def examine(deployment: Deployment, now: float, with_feeds: bool = True) -> Iterator[Check]:
    """A check that fails hides only those that depend on it."""
    settings = deployment.settings
    yield from _guarded("settings", "Correct the settings, or the file they name.", lambda: _settings(settings))
    yield from _guarded("delivery", "Correct [delivery], or set the variable.", lambda: _delivery(settings))
    if inbox := settings.inbox:
        yield from _guarded("inbox", "Correct `inbox`, or the folder's permissions.", lambda: _inbox(inbox))
    if with_feeds:
        yield from _feeds(deployment)
    if isinstance(deployment, FolderDeployment):
        yield from _guarded("folder", "Check `state`, or restore a backup.", lambda: _folder(deployment, now))
    else:
        advice = "For a deployment without Kafka, pass --state DIR, or --config with `state` in it."
        yield from _guarded("broker", advice, lambda: _kafka(deployment, now))


def _guarded(subject: str, advice: str, check: Callable[[], Iterator[Check]]) -> Iterator[Check]:
    try:
        yield from check()
    except (WeekcastError, OSError) as error:
        yield Check("problem", subject, str(error), advice)


def _settings(settings: Settings) -> Iterator[Check]:
    load_board(settings)
    load_text_tools(settings)
    Access(settings.web.host, os.environ)
    yield Check("ok", "settings", "they are valid, and so are the files they name")


def _delivery(settings: Settings) -> Iterator[Check]:
    if names := asyncio.run(check_destinations(settings)):
        yield Check("ok", "delivery", f"set up for {', '.join(names)}; `weekcast deliver --test` tries them")
    else:
        yield Check("warning", "delivery", "alerts are sent to no one", "Add a destination under [delivery].")


def _inbox(folder: Path) -> Iterator[Check]:
    refusals = [path for path in sorted(folder.iterdir()) if path.name.endswith(REFUSED)] if folder.exists() else []
    waiting = [path for path in refusals if path.with_name(path.name.removesuffix(REFUSED)).exists()]
    for path in waiting:
        yield Check("warning", "inbox", read_text(path).strip(), "Replace the file, or remove it.")
    if not waiting:
        yield Check("ok", "inbox", f"no refused file lies in {folder}")


def _feeds(deployment: Deployment) -> Iterator[Check]:
    advice = "Check its table under [feeds], and this machine's network and proxy."
    for name, ok, message in asyncio.run(
        check_feeds(deployment.settings, tables=TableTarget(deployment, deployment.settings.calendar).feed)
    ):
        yield Check("ok" if ok else "problem", "feeds", f"{name}: {message}", "" if ok else advice)


def _folder(deployment: FolderDeployment, now: float) -> Iterator[Check]:
    path = deployment.path
    if not has_state(path):
        yield Check("warning", "folder", f"{path} holds no state", "Check the path, or start with `weekcast run`.")
        return
    board, free = deployment.board(), shutil.disk_usage(path).free
    if not os.access(path, os.W_OK):
        yield Check("problem", "folder", f"this user cannot write to {path}", "Run weekcast as the folder's owner.")
    elif free < _LEAST_FREE_BYTES:
        yield Check("warning", "folder", f"{path} has only {free // 10**6} MB free", "Make room on its disk.")
    else:
        yield Check("ok", "folder", f"{path} is readable and writable")
    yield from _state(deployment, board, now)


def _kafka(deployment: Deployment, now: float) -> Iterator[Check]:
    from weekcast.connectors.kafka.topics import ALL_TOPICS, COUNTS, NOTES, existing_topics

    kafka = deployment.settings.kafka
    topics = existing_topics(kafka)
    yield Check("ok", "broker", f"Kafka answers at {kafka.brokers}")
    if missing := [kafka.topic(name) for name in ALL_TOPICS if name not in topics and name != NOTES]:
        advice = "Check --prefix, or start `weekcast worker`, which creates them."
        yield Check("problem", "topics", f"missing: {', '.join(missing)}", advice)
        return
    if topics[EVENTS] != topics[COUNTS]:
        message = f"{kafka.topic(EVENTS)} has {topics[EVENTS]} partitions, but was counted on {topics[COUNTS]}"
        yield Check("problem", "topics", message, "Start afresh under another prefix, and send the history again.")
    else:
        yield Check("ok", "topics", f"all exist, and {kafka.topic(EVENTS)} has {topics[EVENTS]} partitions")
    board = deployment.board()
    yield _workers(board, topics[COUNTS], now)
    yield from _state(deployment, board, now)


def _workers(board: Board, partitions: int, now: float) -> Check:
    progress = board.closing.progress
    through = min(one.through for one in progress.values()) if len(progress) == partitions else 0.0
    if now - through < _BEHIND_SECONDS:
        return Check("ok", "workers", "every partition has been read up to now")
    message = f"some events since {format_time(through)} may be unread" if through else "some partitions are unread"
    return Check("problem", "workers", message, "Start `weekcast worker` or, if one is running and busy, another.")


def _state(deployment: Deployment, board: Board, now: float) -> Iterator[Check]:
    if (stored := board.settings.calendar) is not (wanted := deployment.settings.calendar):
        message = f"the state counts {stored} weeks, and the settings say {wanted}"
        yield Check("problem", "settings", message, f'Set calendar = "{stored}".')
    for number, entry in list(enumerate(read_journal(deployment.notes()), 1))[-1:]:
        if entry.stage == "interrupted":
            advice = "Import it again, or take it back with `weekcast import --undo`."
            yield Check("warning", "imports", f"import {number} of {entry.source} did not finish", advice)
    yield from history_findings(board, now)
    yield from _redefinitions(board)
    counters = stored_counters(deployment)
    if differing := disagreements(board.settings, counters, deployment.board()):
        message = f"the board's counts or figures differ from the counters' for {first_few(differing, 3)}"
        yield Check("problem", "state", message, "Stop the deployment, and run `weekcast repair`.")
    else:
        yield Check("ok", "state", "the board agrees with the counters")


def _redefinitions(board: Board) -> Iterator[Check]:
    for source in sorted(board.counts.activity):
        for week, names in list(board.counts.redefinitions(source).items())[-1:]:
            when, changed = board.settings.calendar.label(week), first_few(in_words(names), 3)
            yield Check("ok", "sources", f"{source}: from {when}, new settings changed the counting of {changed}")
