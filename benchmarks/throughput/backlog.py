"""A worker's memory over a long backlog, and its recovery of large state: `python -m benchmarks.throughput.backlog`."""

import tempfile
from collections import Counter
from itertools import cycle, islice
from pathlib import Path

import click
import msgspec

from benchmarks.throughput.ours import Deployment, megabytes, seconds_until_ready
from benchmarks.throughput.posts import simulate_posts
from tools.kafka import Broker

_REGIONS = 200


@click.command()
@click.option("--messages", default=10_000_000, show_default=True)
@click.option("--authors", default=2_000_000, show_default=True, help="Each has one post; the rest are repeats.")
def main(messages: int, authors: int) -> None:
    posts = (
        post | {"id": str(n), "author": f"u{n}", "region": f"region {n % _REGIONS}", "repost": False}
        for n, post in enumerate(simulate_posts(authors, Counter()))
    )
    with tempfile.TemporaryDirectory() as name, Broker(Path(name) / "kafka") as broker:
        deployment, tenths = Deployment(broker.address, "backlog", Path(name)), 0
        deployment.load(islice(cycle(map(msgspec.json.encode, posts)), messages))
        with deployment.workers() as (worker,):
            for _, done in deployment.progress([worker]):
                if done * 10 // messages > tenths:
                    tenths = done * 10 // messages
                    click.echo(f"{done:,} messages: at most {megabytes(worker):.0f} MB")
        with deployment.workers() as (worker,):
            click.echo(f"ready {seconds_until_ready(worker):.0f} s after kill -9")
            counted = sum(count for key, count in deployment.counts(worker).items() if key.endswith(" all"))
            click.echo(f"{counted:,} posts counted of {min(authors, messages):,}; at most {megabytes(worker):.0f} MB")


if __name__ == "__main__":
    main()
