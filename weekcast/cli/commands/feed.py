"""`weekcast feed`: follow a live source, and write its events to standard output or Kafka."""

import logging
import signal
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from datetime import datetime
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from weekcast.cli.shared.deployment import kafka_was_named, with_kafka
from weekcast.cli.shared.options import FILE, FOLDER, calendar_choice, with_settings
from weekcast.cli.shared.table_options import with_table_options
from weekcast.schemas.wording import counted

if TYPE_CHECKING:
    from weekcast.connectors.storage.documents import Documents
    from weekcast.operations.imports.published_tables import TableTarget
    from weekcast.schemas.settings import Settings
    from weekcast.schemas.settings.imports import TableOptions

Flags = dict[str, Any]


@click.group("feed")
def command() -> None:
    """Follow a live source. Events go to standard output, for `weekcast run -`, or with --kafka to Kafka.

    A feed keeps a cursor once its events are delivered, and resumes from it. Flags override the [feeds] settings.
    """


def _feed(name: str) -> Callable[[Callable[..., list[Flags]]], click.Command]:
    """Make a subcommand of a function that turns its flags into one table of settings for each feed."""

    def make(tables: Callable[..., list[Flags]]) -> click.Command:
        @command.command(name)
        @click.option("--once", is_flag=True, help="Deliver the history up to now, and stop (not for posts).")
        @click.option(
            "--cursors",
            type=FOLDER,
            help="The folder of cursors. Give each deployment its own.  [default: weekcast-cursors; on Kafka, a topic]",
        )
        @click.option("--no-cursor", is_flag=True, help="Start afresh, and keep no cursor.")
        @click.option("--contact", envvar="WEEKCAST_CONTACT", help="Your mail or web address, for the User-Agent.")
        @click.option("--kafka", is_flag=True, help="Write to the events topic, as --broker and --prefix do too.")
        @click.option(
            "--state",
            type=FOLDER,
            envvar="WEEKCAST_STATE",
            metavar="DIR",
            help="The folder that tables go into.",
            hidden=name not in ("all", "table"),
        )
        @with_settings
        @with_kafka
        @wraps(tables)
        def subcommand(
            settings: "Settings",
            once: bool,
            cursors: Path | None,
            no_cursor: bool,
            contact: str,
            kafka: bool,
            state: Path | None,
            force: bool = False,
            **flags: Any,
        ) -> None:
            from weekcast.operations.feeds import chosen_feeds

            if force and not once:
                raise click.UsageError("--force is for one version of a table: add --once")
            target = _table_target(settings, state, force)
            settings = chosen_feeds(settings, name, tables(**flags), contact, calendar_choice())
            to_kafka = kafka_was_named()
            with nullcontext() if no_cursor else _cursors(settings, cursors, to_kafka) as kept:
                _follow(settings, kept, once, to_kafka, target)

        return subcommand

    return make


def _table_target(settings: "Settings", state: Path | None, force: bool) -> "TableTarget | None":
    from weekcast.operations.deployment import FolderDeployment, KafkaDeployment
    from weekcast.operations.imports.published_tables import TableTarget

    if kafka_was_named():
        return TableTarget(KafkaDeployment(settings), force=force)
    folder = state or settings.state
    return TableTarget(FolderDeployment(settings, folder), calendar_choice(), force) if folder else None


def _cursors(settings: "Settings", folder: Path | None, to_kafka: bool) -> "AbstractContextManager[Documents | None]":
    from weekcast.connectors.storage.documents import FolderDocuments
    from weekcast.operations.deployment import CURSOR_FOLDER, KafkaDeployment

    if to_kafka:
        deployment = KafkaDeployment(settings)
        return nullcontext(deployment.cursors_in(folder)) if folder else deployment.cursors()
    # A look at a feed on the terminal must not move the cursor of the deployment that it feeds.
    return nullcontext(None if sys.stdout.isatty() else FolderDocuments(Path(folder or CURSOR_FOLDER, "stdout")))


def _follow(
    settings: "Settings", cursors: "Documents | None", once: bool, to_kafka: bool, tables: "TableTarget | None"
) -> None:
    import asyncio

    from weekcast.connectors.receipts import Printer
    from weekcast.operations.deployment import KafkaDeployment
    from weekcast.operations.feeds import follow

    logging.basicConfig(format="%(message)s")
    logging.getLogger("weekcast").setLevel(logging.INFO)
    logging.getLogger("mode").setLevel(logging.ERROR)  # Faust's timers warn whenever a model keeps a folder busy.
    delivered = 0

    async def run() -> None:
        async def deliver(records: list[bytes]) -> None:
            nonlocal delivered
            await send(records)
            delivered += len(records)

        if task := asyncio.current_task():
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
        async with KafkaDeployment(settings).sink() if to_kafka else nullcontext(Printer().deliver) as send:
            await follow(settings, deliver, cursors, once, tables)

    with suppress(KeyboardInterrupt, asyncio.CancelledError):
        asyncio.run(run())
    if settings.feeds.count > len(settings.feeds.table):  # Each import of a table has been logged.
        click.echo(f"Delivered {counted(delivered, 'event')}.", err=True)


@_feed("all")
def _all() -> list[Flags]:
    """Every feed in the settings."""
    return []


@_feed("bluesky")
@click.option("--url", "urls", multiple=True, help="A Jetstream address, in either protocol. Repeat it to fail over.")
@click.option("--language", "languages", multiple=True, metavar="CODE", help="Keep only posts marked as in this.")
@click.option("--name", help="The feed's name on its posts.")
def _bluesky(**flags: Any) -> list[Flags]:
    """Bluesky posts, from Jetstream."""
    return [flags]


@_feed("mastodon")
@click.argument("url", required=False)
@click.option("--token-env", metavar="NAME", help="The environment variable with a user token. Without it, poll.")
@click.option("--hashtag", help="Follow this hashtag, not the public timeline.")
@click.option("--local", is_flag=True, default=None, help="Only the server's own accounts.")
@click.option("--bots", is_flag=True, default=None, help="Keep posts by automated accounts.")
@click.option("--name", help="The feed's name on its posts.")
def _mastodon(url: str | None, **flags: Any) -> list[Flags]:
    """Public posts from the Mastodon server at URL."""
    return [flags | {"url": f"https://{url}" if url and "://" not in url else url}]


@_feed("wikimedia")
@click.argument("project", required=False)
@click.option("--page", "pages", multiple=True, metavar="TITLE", help="A page to follow. Repeat it for more.")
@click.option("--pages", "page_file", type=FILE, help="A list of pages, such as `weekcast pages` writes.")
@click.option("--since", type=click.DateTime(["%Y-%m-%d"]), metavar="DATE", help="The first day [default: 2020-05-01].")
@click.option("--redirects/--no-redirects", default=None, help="Add the views of redirects to each page [default].")
@click.option("--url", help="The address of the REST API.")
@click.option("--wiki-url", help="The address of the wiki's api.php.")
def _wikimedia(since: datetime | None, **flags: Any) -> list[Flags]:
    """Daily views of pages of the Wikipedia PROJECT, such as it.wikipedia, with their history."""
    return [flags | {"since": since and since.date()}]


@_feed("rss")
@click.argument("urls", nargs=-1)
@click.option("--region", metavar="CODE", help="The region that the news is about.")
def _rss(urls: tuple[str, ...], **flags: Any) -> list[Flags]:
    """News from the RSS or Atom feeds at URLS."""
    return [flags | {"url": url} for url in urls] or [flags]


@_feed("delphi")
@click.option("--region", "regions", multiple=True, help="US [default], US-CA, 'Region 3', states or hhs.")
@click.option("--target", metavar="NAME", help="The target's name [default: ili].")
@click.option("--url", help="The address of version 5 of the API.")
def _delphi(**flags: Any) -> list[Flags]:
    """CDC's ILINet figures with their revisions, from Delphi Epidata."""
    return [flags]


@_feed("table")
@click.argument("url", required=False)
@with_table_options(signals=True)
@click.option("--force", is_flag=True, help="With --once: import a table that looks wrong.")
def _table(url: str | None, table: "TableOptions") -> list[Flags]:
    """The table published at URL. Each new version is imported into the deployment, and can be undone."""
    return [table.given() | {"url": url}]
