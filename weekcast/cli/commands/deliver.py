"""`weekcast deliver`."""

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

import click
from msgspec import structs

from weekcast.cli.shared.deployment import with_deployment
from weekcast.cli.shared.service import interrupted_by_sigterm, with_logs
from weekcast.schemas.settings.delivery import Alertmanager, Destination, Webhook
from weekcast.schemas.wording import counted

if TYPE_CHECKING:
    from weekcast.operations.deployment import FolderDeployment, KafkaDeployment


@click.command("deliver")
@click.option("--webhook", metavar="URL", multiple=True, help="Post each alert here as JSON.")
@click.option("--alertmanager", metavar="URL", multiple=True, help="A Prometheus Alertmanager.")
@click.option("--apprise", metavar="URL", multiple=True, help="Mail or chat, such as mailtos://… or slack://….")
@click.option(
    "--max-age-weeks",
    type=click.FloatRange(0, min_open=True),
    metavar="N",
    help="Leave out alerts older than this, beyond the reporting delay; inf sends all history.  [default: 4]",
)
@click.option("--once", is_flag=True, help="Send what is due, and stop.")
@click.option("--test", is_flag=True, help="Only send each destination a test message.")
@with_deployment
@with_logs
def command(
    deployment: "FolderDeployment | KafkaDeployment",
    webhook: tuple[str, ...],
    alertmanager: tuple[str, ...],
    apprise: tuple[str, ...],
    max_age_weeks: float | None,
    once: bool,
    test: bool,
) -> None:
    """Deliver alerts to webhooks, Prometheus Alertmanager, mail and chat.

    It follows the alerts topic, or a folder's alerts, and sends each destination the recent alerts that it has not
    had. Destinations come from the [delivery] settings, or else from the flags. Others on this machine can read a
    command line, so put an address that holds a secret in the settings.
    """
    import asyncio

    from weekcast.connectors.delivery import send_test
    from weekcast.operations.routine import deliver

    delivery = deployment.settings.delivery
    if webhook or alertmanager or apprise:
        delivery = structs.replace(
            delivery,
            webhook=tuple(Webhook(url) for url in webhook if url),
            alertmanager=tuple(Alertmanager(url) for url in alertmanager if url),
            apprise=tuple(Destination(url) for url in apprise if url),
        )
    if not delivery.count:
        raise click.UsageError("name a destination: --webhook, --alertmanager, --apprise, or [delivery] in --config")
    delivery = structs.replace(delivery, max_age_weeks=max_age_weeks or delivery.max_age_weeks)
    settings = structs.replace(deployment.settings, delivery=delivery)
    if test:
        click.echo(f"Sent a test to {', '.join(asyncio.run(send_test(settings)))}.", err=True)
        return
    with interrupted_by_sigterm(), suppress(KeyboardInterrupt):
        if not deployment.board(or_empty=not once).closing.progress:
            click.echo(f"Nothing has run on {deployment} yet: check that name, or start the pipeline.", err=True)
        sent = asyncio.run(deliver(replace(deployment, settings=settings), once))
        click.echo(f"Delivered {counted(sent, 'alert')}.", err=True)
