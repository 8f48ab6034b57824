"""What `weekcast run` does beside counting: the feeds, the inbox and alert delivery that the settings name."""

import asyncio
import time
from contextlib import aclosing
from typing import TYPE_CHECKING

from weekcast.connectors.storage.documents import FolderDocuments
from weekcast.connectors.storage.folder import CURSORS
from weekcast.operations.deployment import Deployment, FolderDeployment
from weekcast.schemas.codec import encode
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.events import Tick

if TYPE_CHECKING:
    from weekcast.streams.embedded.session import Session


def start(session: "Session", deployment: FolderDeployment, *, delivers: bool, follows: bool) -> None:
    """For as long as the session lasts: take imports, deliver alerts, and follow the feeds and the inbox."""
    from weekcast.streams.embedded.handover import collect_parcels

    settings = deployment.settings
    session.attach(collect_parcels(session.pipeline, deployment.path))
    if delivers and settings.delivery.count:
        session.attach(deliver(deployment))
    if follows and settings.feeds.count:
        from weekcast.connectors.feeds import run_feeds
        from weekcast.operations.imports.published_tables import TableTarget

        tables = TableTarget(deployment, settings.calendar).feed
        session.attach(
            run_feeds(settings, session.pipeline.deliver, FolderDocuments(deployment.path / CURSORS), tables=tables)
        )
    if follows and settings.inbox:
        from weekcast.operations.imports.inbox import Inbox

        session.attach(Inbox(deployment, settings.inbox).watch())


def read_sources(session: "Session", deployment: FolderDeployment) -> list[str]:
    """Take what the feeds with a history and the inbox have now, and move the clock. Return what went wrong."""
    from weekcast.connectors.feeds import backfill
    from weekcast.operations.imports.inbox import Inbox
    from weekcast.operations.imports.published_tables import TableTarget

    settings, problems = deployment.settings, []
    try:
        tables = TableTarget(deployment, settings.calendar).feed
        session.call(backfill(settings, session.pipeline.deliver, FolderDocuments(deployment.path / CURSORS), tables))
    except WeekcastError as error:
        problems.append(str(error))
    problems += Inbox(deployment, settings.inbox).empty() if settings.inbox else []
    # Posts that were not read must not count as a silent source.
    if session.pipeline.board.closing.live and not (settings.feeds.bluesky or settings.feeds.mastodon):
        session.call(session.pipeline.deliver([encode(Tick(int(time.time())))]))
    return problems


def conclude(deployment: Deployment, problems: list[str]) -> None:
    """After a run that ends by itself: deliver its alerts, and only then fail for what went wrong."""
    try:
        if deployment.settings.delivery.count:
            asyncio.run(deliver(deployment, once=True))
    except WeekcastError as error:
        problems = [*problems, str(error)]
    if problems:
        raise WeekcastError("\n".join(problems))


async def deliver(deployment: Deployment, once: bool = False) -> int:
    """See `deliver_alerts`."""
    from weekcast.connectors.delivery import deliver_alerts

    async with aclosing(deployment.alerts()) as alerts:
        return await deliver_alerts(deployment, alerts, once)
