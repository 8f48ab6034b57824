"""`weekcast export`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from weekcast.cli.shared.deployment import with_deployment
from weekcast.cli.shared.outputs import protect_inputs
from weekcast.cli.shared.progress import TERMINAL
from weekcast.cli.shared.series_options import with_series
from weekcast.schemas.csv_text import csv_text

if TYPE_CHECKING:
    from weekcast.operations.deployment import Deployment
    from weekcast.operations.series import SeriesRequest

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
    request: "SeriesRequest",
    out: Path | None,
    hub_target: str | None,
    model_id: str | None,
    deployment: "Deployment",
) -> None:
    """Write a table as CSV. The deployment may be running.

    \b
    nowcasts  Every horizon of the current estimates, with quantiles (the default)
    hubverse  The same as hubverse model output. For a whole submission, see `weekcast hub`
    track     Each past week's nowcast, from the figures issued by its end
    official  Every issue of the official figures
    alerts    Alerts and their withdrawals
    counts    Weekly counts of every signal
    """
    from weekcast.operations.deployment import settings_in_force
    from weekcast.operations.export import export_hubverse, export_table

    if (hub_target or model_id) and table != "hubverse":
        raise click.UsageError("--hub-target and --model-id go with `export hubverse`")
    if table == "hubverse":
        text, in_hub = export_hubverse(deployment.board(), request, hub_target, model_id, out or Path(), TERMINAL)
        out = (out or Path()) / in_hub if in_hub else out
    else:
        listing = export_table(deployment.board(), table, request, TERMINAL)
        text = csv_text(listing.columns, listing.rows)
    if out is None or str(out) == "-":
        click.echo(text, nl=False)
        return
    protect_inputs(settings_in_force(deployment), out)
    if model_id:
        out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text(text, encoding="utf-8", newline="")
    click.echo(f"Wrote {out}", err=True)
