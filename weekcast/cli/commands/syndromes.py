"""`weekcast syndromes`."""

from itertools import chain
from pathlib import Path

import click

from weekcast.cli.shared.event_input import EventInput, event_files
from weekcast.cli.shared.options import FILE, with_settings
from weekcast.cli.shared.outputs import OUTPUT, check_outputs
from weekcast.schemas.settings import Settings
from weekcast.schemas.times import to_datetime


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
def command(
    files: tuple[Path, ...],
    diagnoses: Path,
    period: str | None,
    until: str | None,
    hidden: int,
    save: Path | None,
    settings: Settings,
) -> None:
    """Learn clusters of known illness from posts and diagnoses, and print precision, recall and F1 as CSV.

    Each FILE holds posts, one JSON event or platform object a line. An author counts as healthy in each period for
    which the table has no diagnosis. No output names an author.
    """
    from weekcast.connectors.formats.known_illness import read_diagnoses, save_known
    from weekcast.connectors.readers import load_reader
    from weekcast.models.syndromes.validation import Score
    from weekcast.operations.moments import end_of
    from weekcast.schemas.csv_text import csv_text
    from weekcast.studies.standing_posts import standing_posts
    from weekcast.studies.syndromes import study

    check_outputs(settings, save, updates=[settings.syndromes.known])
    calendar = settings.calendar
    diagnosed, only_months = read_diagnoses(diagnoses, calendar)
    if only_months and period == "week":
        raise click.BadParameter(f"{diagnoses} gives only months", param_hint="--period")
    monthly = only_months or period == "month"
    period_of = _month_of if monthly else calendar.week_of
    last = period_of(end_of(until, "--until", calendar) - 1) if until else None

    source = EventInput(files)
    posts = standing_posts(chain.from_iterable(source.events(calendar)))
    source.finish()
    found = study(settings.syndromes, load_reader(settings), posts, diagnosed, period_of, last, hidden)
    if save:
        save_known(save, found.known)

    last = found.last_learned
    learned = f"{last // 12}-{last % 12 + 1:02}" if monthly else calendar.label(last)
    click.echo(f"Learned up to {learned}, and scored on what follows.", err=True)
    if found.known.hidden_expressions:
        click.echo(f"Hidden expressions: {', '.join(found.known.hidden_expressions)}", err=True)
    click.echo(csv_text(Score._fields, found.scores), nl=False)


def _month_of(seconds: float) -> int:
    moment = to_datetime(seconds)
    return 12 * moment.year + moment.month - 1
