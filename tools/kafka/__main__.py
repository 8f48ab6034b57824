"""`make kafka`: run a broker until Ctrl-C."""

import signal
from contextlib import suppress
from pathlib import Path

import click

from tools.kafka.broker import HOME, Broker, BrokerError


@click.command()
@click.option("--port", default=9092, show_default=True)
@click.option("--data", type=click.Path(file_okay=False, path_type=Path), default=HOME / "broker", help="Its folder.")
def main(port: int, data: Path) -> None:
    """Run Apache Kafka on 127.0.0.1 until Ctrl-C. Its topics are kept for the next time."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt), Broker(data, port) as broker:
            click.echo(f"Kafka is listening on {broker.address}; its log is {broker.log_file}", err=True)
            broker.wait()
    except BrokerError as error:
        raise click.ClickException(str(error)) from None


main()
