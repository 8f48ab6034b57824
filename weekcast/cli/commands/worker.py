"""`weekcast worker`."""

import click

from weekcast.cli.shared.deployment import with_kafka
from weekcast.cli.shared.options import with_settings
from weekcast.cli.shared.service import with_logs, with_web
from weekcast.schemas.settings import Settings


@click.command("worker")
@click.option("--accept-loss", is_flag=True, help="Go on although Kafka deleted records before they were read.")
@with_settings
@with_kafka
@with_web
@with_logs
def command(accept_loss: bool, settings: Settings) -> None:
    """Run the pipeline as a Faust worker on Kafka.

    It reads PREFIX.events and writes PREFIX.nowcasts, PREFIX.alerts and PREFIX.rejected, creating the topics that are
    missing. All state is in Kafka. Start more workers with the same settings to share the partitions. Each serves
    /health, /ready, /counts and /nowcasts, and stops cleanly on SIGTERM or Ctrl-C.
    """
    import asyncio

    from weekcast.streams.kafka.worker import Worker

    asyncio.run(Worker(settings, accept_loss).run())
