"""`weekcast tail`."""

from contextlib import suppress
from typing import Literal

import click

from weekcast.cli.shared.deployment import with_kafka
from weekcast.cli.shared.options import with_settings
from weekcast.cli.shared.service import interrupted_by_sigterm, with_logs
from weekcast.schemas.settings import Settings


@click.command("tail")
@click.argument("output", type=click.Choice(["nowcasts", "alerts", "rejected"], case_sensitive=False))
@click.option("--follow/--no-follow", default=True, help="Wait for more (the default), or stop at the topic's end.")
@click.option("--new", "new_only", is_flag=True, help="Skip what is on the topic already.")
@with_settings
@with_kafka
@with_logs
def command(
    output: Literal["nowcasts", "alerts", "rejected"], follow: bool, new_only: bool, settings: Settings
) -> None:
    """Print nowcasts, alerts or rejected records from Kafka, one JSON object a line.

    After a worker's crash an id may come again, always with the same content.
    """
    from weekcast.connectors.kafka.outputs import tail_records

    with interrupted_by_sigterm(), suppress(KeyboardInterrupt):
        for records in tail_records(output, settings, follow, new_only):
            click.echo(b"".join(record + b"\n" for record in records), nl=False)
