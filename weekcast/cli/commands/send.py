"""`weekcast send`."""

from pathlib import Path

import click

from weekcast.cli.shared.deployment import with_kafka
from weekcast.cli.shared.options import event_files, with_settings
from weekcast.cli.shared.progress import TERMINAL
from weekcast.cli.shared.service import final_option, interrupted_by_sigterm, with_logs
from weekcast.operations.event_input import EventInput
from weekcast.schemas.settings import Settings
from weekcast.schemas.wording import counted


@click.command("send")
@event_files
@final_option
@with_settings
@with_kafka
@with_logs
def command(files: tuple[Path, ...], final: bool, settings: Settings) -> None:
    """Send files of events to Kafka.

    Each FILE holds one JSON event a line, plain or gzip; - is standard input. Events are checked, normalised and
    keyed, and bad lines are named here and skipped. The command succeeds only once the brokers have every event.
    """
    source = EventInput(files, TERMINAL)
    source.give_receipts()  # Before the slow import, since a feed waits for that only so long.

    from weekcast.connectors.kafka.sender import Sender

    with interrupted_by_sigterm(), Sender(settings) as sender:
        source.store = sender.flush
        for batch in source.batches():
            source.account(*sender.send_batch(batch))
        sent = sender.sent
        if final and source.is_whole:
            sender.close_last_week()
    click.echo(f"Sent {counted(sent, 'event')} to {sender.topic}", err=True)
    source.finish()
