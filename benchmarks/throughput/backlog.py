"""A worker's memory while it works off a backlog: `python -m benchmarks.throughput.backlog`."""

import tempfile
from collections import Counter
from itertools import cycle, islice
from pathlib import Path

import click
import msgspec

from benchmarks.throughput.ours import Deployment, megabytes
from benchmarks.throughput.posts import simulate_posts
from tools.kafka import Broker


@click.command()
@click.option("--messages", default=10_000_000, show_default=True)
@click.option("--distinct", default=500_000, show_default=True, help="The others are repeats, which add no state.")
def main(messages: int, distinct: int) -> None:
    records = map(msgspec.json.encode, simulate_posts(distinct, Counter()))
    with tempfile.TemporaryDirectory() as name, Broker(Path(name) / "kafka") as broker:
        deployment, shown = Deployment(broker.address, "backlog", Path(name)), 0
        deployment.load(islice(cycle(records), messages) if distinct < messages else records)
        with deployment.workers() as (worker,):
            for _, done in deployment.progress([worker]):
                if done * 10 // messages > shown:
                    shown = done * 10 // messages
                    click.echo(f"{done:,} messages: {megabytes(worker):.0f} MB")


if __name__ == "__main__":
    main()
