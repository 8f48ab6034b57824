"""What `export` and `report` share: which series, and as of when."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import click

from weekcast.cli.shared.progress import progress
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.weeks import Calendar

if TYPE_CHECKING:
    from weekcast.engine.board.board import Board
    from weekcast.engine.board.figures import Series
    from weekcast.engine.queries.tables import Selection


def with_series(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add `--target`, `--region` and `--as-of`."""
    for option in (
        click.option("--as-of", metavar="DATE", help="Use what was known at the end of this day or week, in UTC."),
        click.option("--region", help="Only this region, by code or name."),
        click.option("--target", help="Only this target."),
    ):
        command = option(command)
    return command


def select(board: "Board", target: str | None, region: str | None) -> "Selection":
    """A series' region may be given by name, as it is to `import`."""
    from weekcast.connectors.tables.regions import region_among
    from weekcast.engine.queries.tables import Selection

    regions = {series[1] for series in board.figures.series()}
    if region and regions and (code := region_among(region, regions)) in regions:
        region = code
    return Selection(target, region)


def read_as_of(text: str, calendar: Calendar) -> float:
    from weekcast.cli.shared.moments import end_of
    from weekcast.engine.queries.as_of import end_of_day

    if ":" in text:
        raise click.BadParameter("give a day or a week, with no time of day", param_hint="--as-of")
    moment = end_of_day(end_of(text, "--as-of", calendar), calendar)
    if moment > end_of_day(time.time(), calendar):
        raise click.BadParameter(f"{text} ends after today (UTC)", param_hint="--as-of")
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
