"""A worker's memory over a long backlog, and its recovery of large state: `python -m benchmarks.throughput.backlog`."""

import tempfile
from collections import Counter
from pathlib import Path

import click

from benchmarks.throughput.ours import FIRST_WEEK, Deployment, megabytes, seconds_until_ready
from benchmarks.throughput.posts import simulate_posts
from tools.kafka import Broker
from weekcast.schemas.codec import encode
from weekcast.schemas.events import Post

_REGIONS = 200


@click.command()
@click.option("--posts", default=2_000_000, show_default=True, help="Each has an author of its own.")
@click.option("--times", default=5, show_default=True, help="How often each is sent.")
def main(posts: int, times: int) -> None:
    simulated = (one for one in simulate_posts(posts, FIRST_WEEK, Counter()) if one.text)
    events = (Post(str(n), one.time, one.text, f"u{n}", region=f"r{n % _REGIONS}") for n, one in enumerate(simulated))
    messages = list(enumerate(map(encode, events)))
    with tempfile.TemporaryDirectory() as name, Broker(Path(name) / "kafka") as broker:
        deployment = Deployment(broker.address, "backlog", Path(name))
        for _ in range(times):
            deployment.load(messages)
        with deployment.workers() as workers:
            deployment.settle(workers)
            click.echo(f"{len(messages) * times:,} messages: at most {megabytes(workers[0]):.0f} MB")
        with deployment.workers() as (worker,):
            click.echo(f"ready {seconds_until_ready(worker):.0f} s after kill -9")
            counted = sum(count for key, count in deployment.counts(worker).items() if key.endswith(" all"))
            click.echo(f"{counted:,} posts counted of {len(messages):,}; at most {megabytes(worker):.0f} MB")


if __name__ == "__main__":
    main()
