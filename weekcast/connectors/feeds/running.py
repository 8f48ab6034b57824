"""Run, backfill or check the feeds that the settings name."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import Any, NamedTuple

from msgspec import structs

from weekcast.connectors.feeds.delphi import Delphi
from weekcast.connectors.feeds.feed import Feed
from weekcast.connectors.feeds.jetstream import Jetstream
from weekcast.connectors.feeds.mastodon import Mastodon
from weekcast.connectors.feeds.outlet import Outlet
from weekcast.connectors.feeds.rss import Rss
from weekcast.connectors.feeds.streaming import Recent
from weekcast.connectors.feeds.wikimedia import Wikimedia
from weekcast.connectors.net.backoff import Backoff
from weekcast.connectors.net.http import HttpClient, HttpError, Unavailable
from weekcast.connectors.net.tasks import together
from weekcast.connectors.storage.documents import Documents
from weekcast.connectors.storage.store import Deliver
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings import Settings
from weekcast.schemas.settings.feeds import TableFeed, WikimediaFeed

_REFUSED_SECONDS = 300
"""In pauses after a failure: a refusal will not pass as soon as an outage."""
_log = logging.getLogger(__name__)

Tables = Callable[[TableFeed, HttpClient], Feed]
"""Makes the feed of a published table. The caller gives it, since such a feed needs to know the deployment."""


class FeedCheck(NamedTuple):
    name: str
    ok: bool
    message: str


async def run_feeds(
    settings: Settings,
    deliver: Deliver,
    cursors: Documents | None,
    *,
    strict: bool = False,
    tables: Tables | None = None,
) -> None:
    """Follow every feed until cancelled. Bad settings raise at once, and so does whatever `deliver` raises.

    A feed that fails is tried again while the others go on. With `strict`, one that is refused before it has ever
    worked, as for a wrong token, raises instead.
    """
    async with _feeds(settings, tables) as makers:
        feeds = _with_outlets(makers, deliver, cursors)
        await together(_follow(feed, outlet, settings.feeds.retry_seconds, strict) for feed, outlet in feeds)


async def backfill(
    settings: Settings, deliver: Deliver, cursors: Documents | None = None, tables: Tables | None = None
) -> None:
    """Deliver what the feeds with a history (Wikimedia, RSS, Delphi, tables) have now, and return. A failure raises."""
    with_history = structs.replace(settings, feeds=structs.replace(settings.feeds, bluesky=None, mastodon=()))
    async with _feeds(with_history, tables) as makers:
        failures = []
        for feed, outlet in _with_outlets(makers, deliver, cursors):
            try:
                await feed.fetch(outlet)
            except HttpError as error:
                failures.append(str(error))
    if failures:
        raise WeekcastError("\n".join(failures))


async def check_feeds(
    settings: Settings, timeout_seconds: float = 10.0, tables: Tables | None = None
) -> list[FeedCheck]:
    """Ask each feed's service whether it would work. Nothing is delivered, and no cursor moves."""

    async def checked(kind: str, make: Callable[[], Feed]) -> FeedCheck:
        name = kind
        try:
            feed = make()
            name = feed.name
            # A table is downloaded and read whole.
            async with asyncio.timeout((30 if kind == "table" else 3) * timeout_seconds):
                return FeedCheck(name, True, await feed.check())
        except (WeekcastError, OSError) as error:
            return FeedCheck(name, False, str(error) or "no answer in time")

    async with _feeds(settings, tables, attempts=1, timeout_seconds=timeout_seconds) as makers:
        return await asyncio.gather(*(checked(kind, make) for kind, make in makers))


Makers = list[tuple[str, Callable[[], Feed]]]


@asynccontextmanager
async def _feeds(settings: Settings, tables: Tables | None, **patience: Any) -> AsyncIterator[Makers]:
    """Each feed's kind, and a function that makes it or says what is wrong with its settings."""
    feeds, owners = settings.feeds, Recent(500_000)
    contact = feeds.contact or os.environ.get("WEEKCAST_CONTACT")
    client = partial(HttpClient, contact, retry_seconds=feeds.retry_seconds, **patience)
    async with client() as http, client(per_minute=feeds.wikimedia_per_minute, at_once=1) as paced:

        def wikimedia(table: WikimediaFeed) -> Feed:
            if not contact:
                raise WeekcastError("Wikimedia requires your mail or web address: give --contact, or feeds.contact")
            return Wikimedia(table, paced)

        def published(table: TableFeed) -> Feed:
            if not tables:
                raise WeekcastError("a published table goes into a deployment: give --state DIR, or --kafka")
            return tables(table, http)

        makers: Makers = [("table", partial(published, table)) for table in feeds.table]
        makers += [("delphi", partial(Delphi, feeds.delphi, http, settings.calendar))] if feeds.delphi else []
        makers += [("wikimedia", partial(wikimedia, table)) for table in feeds.wikimedia]
        makers += [("rss", partial(Rss, table, http)) for table in feeds.rss]
        makers += [("bluesky", partial(Jetstream, feeds.bluesky, http))] if feeds.bluesky else []
        makers += [("mastodon", partial(Mastodon, table, http, owners)) for table in feeds.mastodon]
        yield makers


def _with_outlets(makers: Makers, deliver: Deliver, cursors: Documents | None) -> list[tuple[Feed, Outlet]]:
    """`deliver` is given one batch at a time."""
    turn = asyncio.Lock()

    async def in_turn(records: list[bytes]) -> None:
        async with turn:
            await deliver(records)

    feeds: dict[str, Feed] = {}
    for _, make in makers:
        feed = make()
        if feeds.setdefault(feed.identity, feed) is not feed:
            raise WeekcastError(f"the settings name the feed {feed.name} twice")
    return [(feed, Outlet(in_turn, cursors, feed.name, feed.identity)) for feed in feeds.values()]


async def _follow(feed: Feed, outlet: Outlet, retry_seconds: float, strict: bool) -> None:
    backoff, has_worked = Backoff(retry_seconds), False
    while True:
        before = outlet.deliveries
        try:
            await feed.fetch(outlet)
            backoff.failures, has_worked, pause = 0, True, feed.interval_seconds
        except HttpError as error:
            is_refused = not isinstance(error, Unavailable)
            if is_refused and strict and not has_worked and not outlet.deliveries:
                raise
            if outlet.deliveries > before + 1:  # One delivery may be only the replay of a connection that keeps dying.
                backoff.failures = 0
            pause = backoff.next_seconds(max(error.wait_seconds, _REFUSED_SECONDS * retry_seconds * is_refused))
            _log.warning("%s; trying again in %.0f s", error, pause)
        await asyncio.sleep(pause)
