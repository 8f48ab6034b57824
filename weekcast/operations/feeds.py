"""Choose feeds and follow them: the work of `weekcast feed`."""

from typing import Any

import msgspec
from msgspec import structs

from weekcast.connectors.feeds import Deliver, backfill, run_feeds
from weekcast.connectors.storage.documents import Documents
from weekcast.operations.imports.published_tables import TableTarget
from weekcast.schemas.errors import Misuse, WeekcastError, validation_problem
from weekcast.schemas.settings import Settings
from weekcast.schemas.settings.feeds import FeedSettings
from weekcast.schemas.weeks import Calendar

_NAMED_BY = {"bluesky": None, "delphi": None, "mastodon": "url", "rss": "url", "table": "url", "wikimedia": "project"}
"""For a kind that may have several feeds, the setting that tells them apart."""


def chosen_feeds(
    settings: Settings,
    kind: str,
    flags: list[dict[str, Any]],
    contact: str | None = None,
    calendar: Calendar | None = None,
) -> Settings:
    """The settings with only the feeds of one kind, changed by the flags. `calendar` is the user's choice, if any."""
    feeds = structs.replace(settings.feeds, contact=contact or settings.feeds.contact)
    if kind != "all":
        shared = {name: value for name, value in structs.asdict(feeds).items() if name not in _NAMED_BY}
        tables = [table for given in flags for table in _tables(feeds, kind, given)]
        try:
            feeds = msgspec.convert(shared | {kind: tables if _NAMED_BY[kind] else tables[0]}, FeedSettings)
        except msgspec.ValidationError as error:
            raise Misuse(validation_problem(error)) from None
    if not feeds.count:
        raise WeekcastError("the settings have no feed: add one under [feeds], and pass --config")
    # Delphi's figures say that they count MMWR weeks, so the deployment that takes them checks it.
    return structs.replace(settings, feeds=feeds, calendar=calendar or Calendar.MMWR)


def _tables(feeds: FeedSettings, kind: str, flags: dict[str, Any]) -> list[dict[str, Any]]:
    given = {name: value for name, value in flags.items() if value not in (None, ())}
    key, configured = _NAMED_BY[kind], getattr(feeds, kind)
    if key is None:
        return [(structs.asdict(configured) if configured else {}) | given]
    tables = [structs.asdict(table) for table in configured]
    if key in given:
        tables = [table for table in tables if table[key] == given[key]] or [{}]
    if not tables:
        raise Misuse(f"give the {key.upper()}, or settings with a [[feeds.{kind}]] table")
    return [table | given for table in tables]


async def follow(
    settings: Settings,
    deliver: Deliver,
    cursors: Documents | None = None,
    once: bool = False,
    tables: TableTarget | None = None,
) -> None:
    """Hand the feeds' events to `deliver` until cancelled or, with `once`, until their history is read.

    Published tables are imported into the deployment of `tables` instead.
    """
    feeds, make_table = settings.feeds, tables.feed if tables else None
    if not once:
        await run_feeds(settings, deliver, cursors, strict=feeds.count == 1, tables=make_table)
    elif feeds.wikimedia or feeds.rss or feeds.delphi or feeds.table:
        await backfill(settings, deliver, cursors, make_table)
    else:
        raise Misuse("--once is for feeds with a history: wikimedia, rss, delphi and table")
