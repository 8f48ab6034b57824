"""`weekcast counts`."""

import secrets
from pathlib import Path

import click

from weekcast.cli.shared.event_input import EventInput, event_files
from weekcast.cli.shared.options import with_settings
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
    from weekcast.connectors.engines import load_text_tools
    from weekcast.engine.board.counts import Counts
    from weekcast.engine.counting.counter import Counter
    from weekcast.engine.geography import Geography
    from weekcast.engine.queries.tables import Selection, count_listing
    from weekcast.schemas.csv_text import csv_text

    counter = Counter(settings, secrets.token_bytes(32), lambda: load_text_tools(settings))
    source = EventInput(files)
    for batch in source.batches():
        fed = counter.feed(batch)
        source.account(fed.usable, fed.rejected)
    counts = Counts(settings.calendar, Geography(settings.groups))
    counts.apply(counter.partial())
    columns, rows, _ = count_listing(counts, Selection())
    if counts.activity:
        click.echo(csv_text(columns, rows), nl=False)
    source.finish()
    if not counts.activity:
        click.echo(csv_text(columns, ()), nl=False)
