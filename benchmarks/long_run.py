"""A simulated year of live running in a folder: `python -m benchmarks.long_run [--posts 20000] [--series 20]`.

The engine and the folder are the real ones, and the clock is simulated: events arrive a day at a time. Every quarter, a
new process opens the folder as after a restart.
"""

import gc
import resource
import subprocess
import sys
import tempfile
from functools import cache
from itertools import groupby
from pathlib import Path

import click
import pycountry

from weekcast.connectors.engines import load_board, load_text_tools
from weekcast.connectors.storage.folder import BOARD, COUNTER, Folder
from weekcast.connectors.storage.store import output_message
from weekcast.engine.counting.counter import Counter
from weekcast.engine.counting.intake import Batch
from weekcast.schemas.codec import encode
from weekcast.schemas.events import Event, Official
from weekcast.schemas.settings import Settings
from weekcast.schemas.times import DAY_SECONDS
from weekcast.studies.simulation import simulate

SETTINGS = Settings()
RESTART = """
import sys, time
from pathlib import Path
from benchmarks.long_run import Live
Live(Path(sys.argv[1])).board.update()
print(time.process_time(), next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""


class Live:
    """What the two agents do in a folder."""

    def __init__(self, path: Path) -> None:
        self.folder = Folder(path)
        tools = cache(lambda: load_text_tools(SETTINGS))
        self.counter = Counter(SETTINGS, self.folder.secret, tools, chunks=self.folder.chunks(COUNTER))
        self.board = load_board(SETTINGS)
        self.board.load(self.folder.chunks(BOARD))

    def take(self, events: list[Event], now: float) -> None:
        self.counter.feed(Batch.numbered(list(map(encode, events)), "simulated", now))
        self.board.apply(self.counter.partial(now))
        self.folder.commit(COUNTER, self.counter.changes(), [])
        outputs = list(map(output_message, self.board.update()))
        self.folder.commit(BOARD, self.board.changes(), outputs)


def day_of(event: Event) -> int:
    return int((event.issued if isinstance(event, Official) else event.time) // DAY_SECONDS)


def resident_megabytes() -> float:
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e6


@click.command(help=__doc__)
@click.option("--posts", default=20_000, help="Posts a week.")
@click.option("--series", default=20, help="Regions with official figures.")
@click.option("--weeks", default=52)
def main(posts: int, series: int, weeks: int) -> None:
    regions = sorted(part.code for part in pycountry.subdivisions.get(country_code="GB"))[:series]
    print("| Week | State, MB | Nowcasts written, MB | Memory, MB | Restart, CPU s | Memory after a restart, MB |")
    with tempfile.TemporaryDirectory() as name:
        live = Live(path := Path(name))
        for week, events in enumerate(simulate(weeks=weeks, posts_per_week=posts, regions=regions), 1):
            for day, of_day in groupby(events, day_of):
                live.take(list(of_day), (day + 1) * DAY_SECONDS)
            if week % 13 == 0:
                live.folder.close()
                seconds, kilobytes = map(float, subprocess.check_output([sys.executable, "-c", RESTART, name]).split())
                sizes = (
                    sum(file.stat().st_size for file in path.glob(f"{kind}*")) / 1e6 for kind in ("state", "nowcasts")
                )
                cells = (*sizes, resident_megabytes(), seconds, kilobytes / 1000)
                print(f"| {week} | " + " | ".join(f"{cell:,.1f}" for cell in cells) + " |", flush=True)
                live.folder = Folder(path)


if __name__ == "__main__":
    main()
