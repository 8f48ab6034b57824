"""What `weekcast feed` does once its flags are read."""

import asyncio
import logging
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import click
import msgspec
from msgspec import structs

from weekcast.cli.shared.options import calendar_was_given
from weekcast.connectors.feeds import Deliver, backfill, run_feeds
from weekcast.schemas.errors import WeekcastError, validation_problem
from weekcast.schemas.settings import Settings
from weekcast.schemas.settings.feeds import FeedSettings
from weekcast.schemas.weeks import Calendar
from weekcast.schemas.wording import counted

_NAMED_BY = {"bluesky": None, "delphi": None, "mastodon": "url", "rss": "url", "wikimedia": "project"}
"""For a kind that may have several feeds, the setting that tells them apart."""


def chosen_feeds(settings: Settings, kind: str, flags: list[dict[str, Any]], contact: str | None) -> Settings:
    """The settings with only the feeds of one kind, changed by the flags that were given."""
    feeds = structs.replace(settings.feeds, contact=contact or settings.feeds.contact)
    if kind != "all":
        shared = {name: value for name, value in structs.asdict(feeds).items() if name not in _NAMED_BY}
        tables = [table for given in flags for table in _tables(feeds, kind, given)]
        try:
            feeds = msgspec.convert(shared | {kind: tables if _NAMED_BY[kind] else tables[0]}, FeedSettings)
        except msgspec.ValidationError as error:
            raise click.UsageError(validation_problem(error)) from None
    if not feeds.count:
        raise WeekcastError("the settings have no feed: add one under [feeds], and pass --config")
    # Delphi's figures say that they count MMWR weeks, so the deployment that takes them checks it.
    calendar = settings.calendar if calendar_was_given() else Calendar.MMWR
    return structs.replace(settings, feeds=feeds, calendar=calendar)


def _tables(feeds: FeedSettings, kind: str, flags: dict[str, Any]) -> list[dict[str, Any]]:
    given = {name: value for name, value in flags.items() if value not in (None, ())}
    key, configured = _NAMED_BY[kind], getattr(feeds, kind)
    if key is None:
        return [(structs.asdict(configured) if configured else {}) | given]
    tables = [structs.asdict(table) for table in configured]
    if key in given:
        tables = [table for table in tables if table[key] == given[key]] or [{}]
    if not tables:
        raise click.UsageError(f"give the {key.upper()}, or settings with a [[feeds.{kind}]] table")
    return [table | given for table in tables]


def follow(settings: Settings, cursors: Path | None, *, once: bool, to_kafka: bool) -> None:
    feeds = settings.feeds
    if once and not (feeds.wikimedia or feeds.rss or feeds.delphi):
        raise click.UsageError("--once is for feeds with a history: wikimedia, rss and delphi")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("weekcast").setLevel(logging.INFO)
    # A look at a feed on the terminal must not move the cursor of the deployment that it feeds.
    folder = cursors / "stdout" if cursors and not sys.stdout.isatty() else None
    if cursors and to_kafka:
        folder = kafka_cursors(cursors, settings)
    delivered = 0

    async def run(send: Deliver) -> None:
        async def deliver(records: list[bytes]) -> None:
            nonlocal delivered
            await send(records)
            delivered += len(records)

        if task := asyncio.current_task():
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
        if once:
            await backfill(settings, deliver, folder)
        else:
            await run_feeds(settings, deliver, folder, strict=feeds.count == 1)

    async def run_to_kafka() -> None:
        from weekcast.operations.deployment import KafkaDeployment

        async with KafkaDeployment(settings).sink() as send:
            await run(send)

    with suppress(KeyboardInterrupt, asyncio.CancelledError):
        asyncio.run(run_to_kafka() if to_kafka else run(_print))
    click.echo(f"Delivered {counted(delivered, 'event')}.", err=True)


def kafka_cursors(cursors: Path, settings: Settings) -> Path:
    return cursors / f"kafka-{settings.kafka.prefix}"


async def _print(records: list[bytes]) -> None:
    sys.stdout.buffer.write(b"\n".join(records) + b"\n")
    sys.stdout.buffer.flush()
