"""`weekcast syndromes`."""

from pathlib import Path
from typing import Any

import click

from weekcast.cli.shared.options import FILE, event_files, with_settings
from weekcast.cli.shared.outputs import OUTPUT, check_outputs
from weekcast.cli.shared.progress import TERMINAL
from weekcast.schemas.csv_text import csv_text
from weekcast.schemas.settings import Settings


@click.command("syndromes")
@event_files
@click.option(
    "--diagnoses", type=FILE, required=True, help="A table with `author`, `diagnosis`, and `date`, `week` or `month`."
)
@click.option(
    "--period",
    type=click.Choice(["week", "month"], case_sensitive=False),
    help="How much of an author's time one vector covers.  [default: week, or month if the table has only months]",
)
@click.option(
    "--until", metavar="DATE", help="Learn up to this date or week, and score what follows.  [default: 60% of periods]"
)
@click.option(
    "--hidden",
    metavar="L",
    type=click.IntRange(0, 8),
    default=0,
    show_default=True,
    help="Hidden expressions to learn.",
)
@click.option("--save", type=OUTPUT, help="Write the clusters, for `known` in [syndromes].")
@with_settings
def command(settings: Settings, save: Path | None, **flags: Any) -> None:
    """Learn clusters of known illness from posts and diagnoses, and print precision, recall and F1 as CSV.

    Each FILE holds posts, one JSON event or platform object a line. An author counts as healthy in each period for
    which the table has no diagnosis. No output names an author.
    """
    from weekcast.connectors.formats.known_illness import save_known
    from weekcast.models.syndromes.validation import Score
    from weekcast.operations.texts.syndromes import study_syndromes

    check_outputs(settings, save, updates=[settings.syndromes.known])
    found = study_syndromes(settings, **flags, feedback=TERMINAL)
    if save:
        save_known(save, found.known)
    click.echo(csv_text(Score._fields, found.scores), nl=False)
