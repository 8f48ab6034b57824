"""`weekcast demo`."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

import click

from weekcast.cli.shared.options import FOLDER
from weekcast.cli.shared.progress import progress
from weekcast.schemas.series import Series

if TYPE_CHECKING:
    from weekcast.schemas.events import Event
    from weekcast.schemas.outputs import Nowcast

_WEEKS = 192
_SEASON_WEEKS = 30
_REGION = "GB"
_DELAY_WEEKS = 2

_Row = tuple["Nowcast", float, float]
"""A week's nowcast, the newest official figure at the time, and the week's own figure, which came later."""


@click.command("demo")
@click.option(
    "--out",
    "--state",
    "-o",
    type=FOLDER,
    metavar="DIR",
    help="Keep the state here.",
)
@click.option("--events", "only_events", is_flag=True, help="Only print the simulated events, for `send -`.")
def command(out: Path | None, only_events: bool) -> None:
    """Run the whole pipeline on simulated posts, pageviews, news and official figures, with no broker and no network.

    Three winters train the model. The fourth is shown: each week's nowcast, made when the week ended, beside the
    official figure that came two weeks later. To see the dashboard, pass --out DIR and then start
    `weekcast run --serve --out DIR`.
    """
    from weekcast.schemas.codec import encode
    from weekcast.schemas.settings import Settings
    from weekcast.streams.embedded.session import run_events
    from weekcast.studies.simulation import TARGET

    if only_events:
        for events in _simulated_weeks():
            click.echo(b"\n".join(map(encode, events)))
        return
    if out and out.exists() and any(out.iterdir()):
        raise click.UsageError(f"{out} is not empty: simulated data must not mix with real state")
    with tempfile.TemporaryDirectory() as scratch:
        board = run_events(Settings(), out or Path(scratch), _simulated_weeks())
    series, calendar = Series(TARGET, _REGION), board.settings.calendar
    official = board.figures.as_issued(series).known()
    rows = [
        (nowcast, official[week - _DELAY_WEEKS], official[week])
        for nowcast in board.nowcasts.track(series)
        if (week := calendar.parse(nowcast.week)) in official
    ][-_SEASON_WEEKS:]
    _print_table(rows)
    _print_chart(rows)
    nowcast_error = fmean(abs(nowcast.estimate - figure) for nowcast, _, figure in rows)
    waiting_error = fmean(abs(newest - figure) for _, newest, figure in rows)
    click.echo(
        f"Mean error on this simulated season: {nowcast_error:.2f} for the nowcast, "
        f"{waiting_error:.2f} for the newest figure at the time."
    )
    for alert in board.alerts.all():
        if alert.week >= rows[0][0].week:
            click.echo(f"Alert ({alert.kind}, simulated): {alert.message}")


def _simulated_weeks() -> Iterator[list["Event"]]:
    from weekcast.studies.simulation import simulate

    with progress("Simulating", _WEEKS) as advance:
        for events in simulate(weeks=_WEEKS, posts_per_week=300, regions=[_REGION]):
            yield events
            advance(1)


def _print_table(rows: list[_Row]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table("Week", title="Simulated flu, cases per 1,000", box=box.SIMPLE_HEAD)
    for heading in ("Newest figure then", "Nowcast", "90% interval", "Official, later"):
        table.add_column(heading, justify="right")
    for nowcast, newest, figure in rows:
        interval = f"{nowcast.quantiles['0.05']:.1f} to {nowcast.quantiles['0.95']:.1f}"
        table.add_row(nowcast.week, f"{newest:.1f}", f"[bold]{nowcast.estimate:.1f}", interval, f"{figure:.1f}")
    Console().print(table)


def _print_chart(rows: list[_Row]) -> None:
    import plotext

    places = range(len(rows))
    plotext.clear_figure()
    plotext.theme("clear")
    plotext.limit_size(False, False)
    plotext.plot_size(min(shutil.get_terminal_size().columns, 100), 20)
    plotext.plot(places, [nowcast.estimate for nowcast, _, _ in rows], label="Nowcast", marker="braille", color="blue")
    plotext.scatter(places, [figure for _, _, figure in rows], label="Official", marker="o", color="red")
    plotext.xticks(places[::6], [nowcast.week for nowcast, _, _ in rows[::6]])
    plotext.ylim(0)
    chart = plotext.build()
    click.echo(chart if sys.stdout.isatty() else plotext.uncolorize(chart))
