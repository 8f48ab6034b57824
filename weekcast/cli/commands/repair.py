"""`weekcast repair`."""

from typing import TYPE_CHECKING

import click

from weekcast.cli.shared.deployment import with_deployment
from weekcast.cli.shared.progress import progress

if TYPE_CHECKING:
    from weekcast.operations.deployment import Deployment


@click.command("repair")
@click.option("--clock", metavar="DATE", help="Put the clock back to the end of this day or week.")
@click.option("--drop-region", "region", metavar="CODE", help="Remove what was counted for exactly this region.")
@click.option("--drop-source", "source", metavar="NAME", help="Remove a source, such as news or signal/trends.")
@click.option("--drop-target", "target", metavar="NAME", help="Remove a target's official figures.")
@click.option("--yes", is_flag=True, help="Really drop. Without it, only list what would be dropped.")
@click.option("--kafka", is_flag=True, help="Repair the deployment on Kafka, as --broker and --prefix do too.")
@with_deployment
def command(clock: str | None, yes: bool, kafka: bool, deployment: "Deployment", **names: str | None) -> None:
    """Rebuild the board's counts and figures from the counters. The deployment must not be running.

    Flags also put the clock back, or drop data for good. With several --drop flags, only what fits all is dropped.

    \b
    weekcast repair --state state --clock 2022-W10
    weekcast repair --state state --drop-target ili --drop-region FR --yes
    """
    from weekcast.engine.counting.mending import Unwanted
    from weekcast.operations.deployment import FolderDeployment
    from weekcast.operations.maintenance.repair import Repair, repair, would_drop
    from weekcast.operations.moments import end_of

    unwanted = Unwanted(**names) if any(name is not None for name in names.values()) else None
    if unwanted and not yes:
        click.echo("\n".join(would_drop(deployment, unwanted)))
        raise click.ClickException(
            "nothing was changed: add --yes to drop these for good, best after `weekcast backup`"
        )
    calendar = deployment.board(or_empty=True).settings.calendar
    moment = None if clock is None else end_of(clock, "--clock", calendar)
    with progress("Repairing"):
        for name in repair(deployment, Repair(unwanted, moment)):
            click.echo(f"Dropped {name}", err=True)
    if not isinstance(deployment, FolderDeployment):
        click.echo(f"Repaired {deployment}: start the workers again", err=True)
        return
    closed = deployment.board().closing.closed
    weeks = "no week has closed" if closed is None else f"closed up to {calendar.label(closed)}"
    click.echo(f"Repaired {deployment}: {weeks}", err=True)
