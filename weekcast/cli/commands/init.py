"""`weekcast init`."""

import shlex
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from weekcast.cli.shared.options import FILE
from weekcast.cli.shared.progress import TERMINAL
from weekcast.cli.shared.service import interrupted_by_sigterm
from weekcast.cli.shared.table_options import with_table_options

if TYPE_CHECKING:
    from weekcast.operations.deployment import Deployment


@click.command("init")
@click.argument("official", type=FILE)
@click.option("--disease", required=True, metavar="NAME", help="Such as flu, measles or 'Lyme disease'.")
@with_table_options()
@click.option("--unit", help="What the figures count, such as 'cases per 1,000'.")
@click.option("--delay", type=click.IntRange(0, 52), metavar="WEEKS", help="How late the figures are.  [default: 2]")
@click.option("--calendar", type=click.Choice(["iso", "mmwr"], case_sensitive=False), help="[default: the file's]")
@click.option("--force", is_flag=True, help="Import figures that look wrong, such as cumulative counts.")
@click.option("--contact", envvar="WEEKCAST_CONTACT", help="Your mail or web address, which Wikimedia requires.")
@click.option(
    "--language", "languages", multiple=True, metavar="CODE", help="A Wikipedia to read.  [default: the region's]"
)
@click.option("--seed", metavar="TITLE", help="The disease's page in that Wikipedia, if it is not found by its name.")
@click.option("--top", type=click.IntRange(1, 1_000), default=30, show_default=True, help="Pages for each language.")
@click.option("--since", type=click.DateTime(["%Y-%m-%d"]), metavar="DATE", help="The first day of pageviews.")
@click.option("--offline", is_flag=True, help="Use the official figures alone.")
@click.option("--wiki-url", metavar="URL", help="Another api.php. {language} stands for the edition.")
@click.option("--views-url", metavar="URL", help="Another address of Wikimedia's REST API.")
@click.option(
    "--config",
    type=click.Path(dir_okay=False, path_type=Path),
    default="weekcast.toml",
    envvar="WEEKCAST_CONFIG",
    show_default=True,
    help="The settings file to write. The other files go beside it.",
)
@click.option("--broker", metavar="HOST:PORT", help="Deploy on Kafka, not in a folder.")
@click.option("--prefix", help="With --broker: starts the topics' names.")
def command(since: datetime | None, **flags: Any) -> None:
    """Go from a table of OFFICIAL figures to settings and a first estimate.

    It writes a commented settings file, chooses Wikipedia pages about the disease, reads their past views, backtests
    and prints this week's estimate. With no network, it uses the official figures alone and says so. Run it again to
    resume: it keeps what is done, and your changes to the settings.

    \b
    weekcast init official.csv --disease flu --region IT --contact you@example.org
    """
    from weekcast.operations.init import Request, initialise

    request = Request(since=since and since.date(), **flags)
    with interrupted_by_sigterm():
        outcome = initialise(request, TERMINAL)
    click.echo("\n".join(outcome.summary))
    _say_what_next(request.config, outcome.deployment, bool(outcome.problems))


def _say_what_next(path: Path, deployment: "Deployment", is_partial: bool) -> None:
    from weekcast.operations.deployment import FolderDeployment

    config = f"--config {shlex.quote(str(path))}"
    if isinstance(deployment, FolderDeployment):
        steps = {f"run {config} --serve": "keep it running, with its dashboard"}
    else:
        steps = {f"worker {config}": "count and nowcast", f"feed all {config} --kafka": "follow the pageviews"}
    steps[f"report {config}"] = "write the bulletin"
    width = max(map(len, steps))
    lines = ["", "Next:", *(f"  weekcast {step:{width}}  # {purpose}" for step, purpose in steps.items())]
    click.echo("\n".join(lines + ["Run `weekcast init` again to add the missing pageviews."] * is_partial), err=True)
