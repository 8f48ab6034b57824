"""A deployment, in a folder or on Kafka, as commands other than its own workers see it."""

import asyncio
from collections.abc import AsyncGenerator, Coroutine, Iterator
from contextlib import (
    AbstractAsyncContextManager,
    AbstractContextManager,
    closing,
    contextmanager,
    nullcontext,
)
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, TypeVar

from msgspec import structs

from weekcast.connectors.engines import load_board
from weekcast.connectors.storage.alert_log import folder_alerts, topic_alerts
from weekcast.connectors.storage.documents import Documents, FolderDocuments, add_missing
from weekcast.connectors.storage.folder import BULLETINS, CURSORS, has_state, locked, read_board
from weekcast.connectors.storage.notes import FolderNotes, Notes
from weekcast.connectors.storage.store import Deliver, IsHeld
from weekcast.engine.board.board import Board
from weekcast.engine.state import Chunks, Layout
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.outputs import Alert
from weekcast.schemas.settings import Settings
from weekcast.schemas.weeks import Calendar

CURSOR_FOLDER = "weekcast-cursors"
"""Where a feed that prints its events keeps its cursor, and where 0.1.0 kept those of feeds into Kafka."""

T = TypeVar("T")


class Deployment(Protocol):
    """`str()` names it for messages."""

    @property
    def settings(self) -> Settings: ...

    def board(self, or_empty: bool = False) -> Board:
        """A copy of the stored board, in the calendar it was stored in. The deployment may be running.

        One that has never run is an error, unless `or_empty`.
        """

    def alerts(self) -> AsyncGenerator[list[Alert], None]:
        """Every alert so far, and then the new ones. Some may come again."""

    def notes(self) -> Notes: ...

    def bulletins(self, output_folder: Path = Path()) -> AbstractContextManager[Documents]:
        """The archive. On Kafka it takes in what 0.1.0 kept on this machine, beside the pages in `output_folder`."""

    def cursors(self) -> AbstractContextManager[Documents]:
        """Those of the feeds. On Kafka it takes in what 0.1.0 kept in the current folder."""

    def lock(self, name: str, wait_seconds: float = 0) -> AbstractContextManager[IsHeld]:
        """Keep other processes from the same job, or raise `InUse`."""

    @property
    def lock_expiry_seconds(self) -> float:
        """How long a lock may outlast a process that was killed."""

    def sink(self) -> AbstractAsyncContextManager[Deliver]:
        """A way to add events. Bad ones are skipped."""


@dataclass(frozen=True)
class FolderDeployment:
    """The folder of `weekcast run`."""

    settings: Settings
    path: Path
    lock_expiry_seconds = 0.0

    def __str__(self) -> str:
        return str(self.path)

    def board(self, or_empty: bool = False) -> Board:
        return _board(self.settings, {} if or_empty and not has_state(self.path) else read_board(self.path))

    def alerts(self) -> AsyncGenerator[list[Alert], None]:
        return folder_alerts(self.path)

    def notes(self) -> Notes:
        return FolderNotes(self.path)

    def bulletins(self, output_folder: Path = Path()) -> AbstractContextManager[Documents]:
        from weekcast.connectors.storage.bulletin_archive import BulletinFiles

        return nullcontext(BulletinFiles(self.path / BULLETINS))

    def cursors(self) -> AbstractContextManager[Documents]:
        return nullcontext(FolderDocuments(self.path / CURSORS))

    @contextmanager
    def lock(self, name: str, wait_seconds: float = 0) -> Iterator[IsHeld]:
        with locked(self.path, name, wait_seconds):
            yield lambda: True

    def sink(self) -> AbstractAsyncContextManager[Deliver]:
        from weekcast.streams.embedded.handover import folder_sink

        return folder_sink(self.settings, self.path)


@dataclass(frozen=True)
class KafkaDeployment:
    """The topics under `settings.kafka.prefix`."""

    settings: Settings

    def __str__(self) -> str:
        return f"{self.settings.kafka.topic('*')} at {self.settings.kafka.brokers}"

    def alerts(self) -> AsyncGenerator[list[Alert], None]:
        return topic_alerts(self.settings)

    def notes(self) -> Notes:
        from weekcast.connectors.kafka.notes import KafkaNotes

        return KafkaNotes(self.settings)

    def bulletins(self, output_folder: Path = Path()) -> AbstractContextManager[Documents]:
        from weekcast.connectors.kafka import topics
        from weekcast.connectors.storage.bulletin_archive import BulletinFiles

        local = output_folder / f"{self.settings.kafka.prefix}-{BULLETINS}"
        return self._documents(topics.BULLETINS, BulletinFiles(local))

    def cursors(self) -> AbstractContextManager[Documents]:
        from weekcast.connectors.kafka import topics

        return self._documents(topics.CURSORS, self.cursors_in(Path(CURSOR_FOLDER)))

    def cursors_in(self, folder: Path) -> Documents:
        """Cursors kept on this machine. Each topic prefix has its own inside the folder."""
        return FolderDocuments(folder / f"kafka-{self.settings.kafka.prefix}")

    @contextmanager
    def _documents(self, topic: str, local: Documents) -> Iterator[Documents]:
        from weekcast.connectors.kafka.notes import TopicDocuments

        with closing(TopicDocuments(self.settings, topic)) as shared:
            add_missing(shared, local)
            yield shared

    def lock(self, name: str, wait_seconds: float = 0) -> AbstractContextManager[IsHeld]:
        from weekcast.connectors.kafka.lock import group_lock

        return group_lock(self.settings, name, wait_seconds)

    @property
    def lock_expiry_seconds(self) -> float:
        return self.settings.kafka.session_seconds + 2

    def board(self, or_empty: bool = False) -> Board:
        from weekcast.connectors.kafka.topics import BOARD, existing_topics
        from weekcast.connectors.kafka.whole_state import read_state

        if BOARD in existing_topics(self.settings.kafka):
            return _board(self.settings, on_kafka(self, read_state(self.settings.kafka, BOARD)))
        if or_empty:
            return _board(self.settings, {})
        raise never_run(self)

    def sink(self) -> AbstractAsyncContextManager[Deliver]:
        from weekcast.connectors.kafka.sink import event_sink

        return event_sink(self.settings)


def deployment_of(settings: Settings) -> Deployment:
    """The folder that the settings name, or else Kafka."""
    return FolderDeployment(settings, settings.state) if settings.state else KafkaDeployment(settings)


def never_run(deployment: Deployment) -> WeekcastError:
    """For a deployment on Kafka that lacks the topics of its state."""
    return WeekcastError(f"no worker has run on {deployment}: check --prefix, or name a folder with --state")


def on_kafka(deployment: Deployment, work: Coroutine[Any, Any, T]) -> T:
    """Run the work, and turn the client's errors into a message."""
    from aiokafka.errors import KafkaError

    from weekcast.connectors.kafka.store import ClaimLost

    try:
        return asyncio.run(work)
    except (KafkaError, ClaimLost, TimeoutError) as error:
        raise WeekcastError(f"cannot reach the state of {deployment}, which is as it was: {error!r}") from None


def with_settings(deployment: Deployment, settings: Settings) -> Deployment:
    """The same deployment under other settings."""
    if isinstance(deployment, FolderDeployment):
        return FolderDeployment(settings, deployment.path)
    return KafkaDeployment(settings)


def settings_in_force(deployment: Deployment) -> Settings:
    """The settings with the deployment's own folder as `state`, though a flag may have named it."""
    if isinstance(deployment, FolderDeployment):
        return structs.replace(deployment.settings, state=deployment.path)
    return deployment.settings


def _board(settings: Settings, chunks: Chunks) -> Board:
    layout = Layout.stored(chunks) or Layout(settings.calendar.value, 1)
    board = load_board(structs.replace(settings, calendar=Calendar(layout.calendar)), layout.partitions)
    board.load(chunks)
    return board
