"""`weekcast export`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from weekcast.cli.shared.deployment import with_deployment
from weekcast.cli.shared.series_options import check_settings, read_as_of, select, with_progress, with_series
from weekcast.schemas.csv_text import csv_text
from weekcast.schemas.errors import WeekcastError

if TYPE_CHECKING:
    from weekcast.engine.board.board import Board
    from weekcast.engine.board.figures import Series
    from weekcast.engine.queries.tables import Selection
    from weekcast.models.contract import Estimate
    from weekcast.operations.deployment import Deployment

_TABLES = ("nowcasts", "hubverse", "track", "official", "alerts", "counts")


@click.command("export")
@click.argument("table", type=click.Choice(_TABLES, case_sensitive=False), default="nowcasts")
@with_series
@click.option("--out", "-o", type=click.Path(path_type=Path), help="Write to this file, not to standard output.")
@click.option("--hub-target", metavar="NAME", help="For hubverse: the hub's name for the target.")
@click.option("--model-id", metavar="TEAM-MODEL", help="For hubverse: write into the hub whose folder is --out.")
@with_deployment
def command(
    table: str,
    target: str | None,
    region: str | None,
    as_of: str | None,
    out: Path | None,
    hub_target: str | None,
    model_id: str | None,
    deployment: "Deployment",
) -> None:
    """Write a table as CSV. The deployment may be running.

    \b
    nowcasts  Every horizon of the current estimates, with quantiles (the default)
    hubverse  The same as hubverse model output
    track     Each past week's nowcast, from the figures issued by its end
    official  Every issue of the official figures
    alerts    Alerts and their withdrawals
    counts    Weekly counts of every signal
    """
    from weekcast.connectors.formats import hubverse
    from weekcast.engine.queries.tables import LISTINGS, Listing, estimate_listing

    if (hub_target or model_id) and table != "hubverse":
        raise click.UsageError("--hub-target and --model-id go with `export hubverse`")
    board = deployment.board()
    calendar, selection = board.settings.calendar, select(board, target, region)
    moment = None if as_of is None else read_as_of(as_of, calendar)
    if table == "hubverse":
        estimates = _estimates(board, selection, moment)
        if foreign := hubverse.foreign_regions(estimates, hub_target):
            estimates = [(series, one) for series, one in estimates if series[1] not in foreign]
            problem = f"FluSight has no location for {', '.join(sorted(foreign))}"
            if not estimates:
                raise WeekcastError(problem)
            click.echo(f"Left out: {problem}.", err=True)
        listing = Listing(hubverse.COLUMNS, hubverse.hub_rows(calendar, estimates, hub_target))
        if model_id:
            out = hubverse.hub_path(out or Path(), model_id, hubverse.reference_date(calendar, estimates[0][1]))
            out.parent.mkdir(parents=True, exist_ok=True)
    elif table == "nowcasts":
        listing = estimate_listing(board, _estimates(board, selection, moment))
    else:
        if table in ("track", "official"):
            selection.required_series(board)
        if moment is not None:
            weeks = range(selection.weeks.start, calendar.week_of(moment))
            selection = replace(selection, weeks=weeks, issued_by=moment)
        listing = LISTINGS[table](board, selection)
    text = csv_text(listing.columns, listing.rows)
    if out is None or str(out) == "-":
        click.echo(text, nl=False)
    else:
        out.write_text(text, encoding="utf-8", newline="")
        click.echo(f"Wrote {out}", err=True)


def _estimates(board: "Board", selection: "Selection", as_of: float | None) -> list[tuple["Series", "Estimate"]]:
    """The stored ones, or those of an earlier moment."""
    from weekcast.engine.queries.as_of import Retrospect, as_estimate, complete_week

    calendar, chosen = board.settings.calendar, selection.required_series(board)
    week = complete_week(board, as_of)
    if as_of is None:
        if not board.nowcasts.are_current:
            click.echo("The newest data are not worked in yet: `weekcast run` or a worker does that.", err=True)
        found = [(series, as_estimate(calendar, one)) for series in chosen for one in board.nowcasts.current(series)]
    else:
        check_settings(board, chosen)
        found = []
        for series in with_progress(chosen):
            model = Retrospect(board, series)
            found += [(series, one) for one in model.estimates(model.history(week, as_of), week).values()]
        if week < calendar.week_of(as_of) - 1:
            click.echo(f"The data are complete only up to {calendar.label(week)}: estimates start there.", err=True)
    if not found:
        cause = "the models have not run yet" if as_of is None else "no figure had been issued by then"
        raise WeekcastError(f"there are no estimates: {next(iter(board.nowcasts.problems().values()), cause)}")
    for target, region in sorted(set(chosen) - {series for series, _ in found}):
        click.echo(f"Left out {target} in {region}, which has no estimate.", err=True)
    return found
