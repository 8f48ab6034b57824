"""What `export` and `report` share: which series, and as of when."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import click

from weekcast.cli.progress import progress
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.times import DAY_SECONDS
from weekcast.schemas.weeks import Calendar

if TYPE_CHECKING:
    from weekcast.engine.board import Board
    from weekcast.engine.figures import Series


def with_series(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add `--target`, `--region` and `--as-of`."""
    for option in (
        click.option("--as-of", metavar="DATE", help="Use what was known at the end of this day or week, in UTC."),
        click.option("--region", help="Only this region."),
        click.option("--target", help="Only this target."),
    ):
        command = option(command)
    return command


def end_of_day(seconds: float) -> float:
    """Midnight ends the day before it."""
    return -(-seconds // DAY_SECONDS) * DAY_SECONDS


def read_as_of(text: str, calendar: Calendar) -> float:
    from weekcast.cli.moments import end_of

    moment = end_of(text, "--as-of", calendar)
    if moment > end_of_day(time.time()):
        raise click.BadParameter(f"{text} is not over before the end of today (UTC)", param_hint="--as-of")
    return moment


def check_settings(board: "Board", chosen: Sequence["Series"]) -> None:
    """Other settings than the deployment's would give other units, exclusions and estimates."""
    if not any(map(board.nowcasts.made_with_other_settings, chosen)):
        return
    if not click.get_current_context().params["config"]:
        raise WeekcastError("the deployment runs with a settings file: pass it as --config")
    click.echo("The deployment last ran with other settings. Its track record follows those, not these.", err=True)


def with_progress(chosen: Sequence["Series"]) -> Iterator["Series"]:
    with progress("Estimating", len(chosen)) as advance:
        for series in chosen:
            yield series
            advance(1)
