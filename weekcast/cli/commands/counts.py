"""`weekcast counts`."""

from pathlib import Path

import click

from weekcast.cli.shared.options import event_files, with_settings
from weekcast.cli.shared.progress import TERMINAL
from weekcast.operations.event_input import EventInput
from weekcast.schemas.settings import Settings


@click.command("counts")
@event_files
@with_settings
def command(files: tuple[Path, ...], settings: Settings) -> None:
    """Print weekly counts as CSV: week, region, source, signal, count.

    Each FILE holds one JSON event a line, plain or gzip; - is standard input. Open weeks are included. Region `all`
    sums every other, and what has no region. Signal `all` is the denominator; `fever` counts the posts that mention
    it without negation, and `fever:ill` the authors who report it.
    """
    from weekcast.engine.queries.tables import Selection, count_listing
    from weekcast.operations.in_memory import InMemory
    from weekcast.schemas.csv_text import csv_text

    engine, source = InMemory(settings), EventInput(files, TERMINAL)
    engine.read(source)
    counts = engine.counts()
    columns, rows, _ = count_listing(counts, Selection())
    if counts.activity:
        click.echo(csv_text(columns, rows), nl=False)
    source.finish()
    if not counts.activity:
        click.echo(csv_text(columns, ()), nl=False)
