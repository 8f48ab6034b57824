"""`weekcast tag`."""

from pathlib import Path

import click

from weekcast.cli.shared.options import event_files, with_settings
from weekcast.cli.shared.progress import TERMINAL
from weekcast.operations.event_input import EventInput
from weekcast.schemas.settings import Settings


@click.command("tag")
@event_files
@with_settings
def command(files: tuple[Path, ...], settings: Settings) -> None:
    """Print one JSON line for each post and article, in order: its language, country and medical mentions.

    A post's line says whether it reports illness. An article's has its main disease, its place, and the outbreak's
    cases and deaths.

    Each FILE holds one JSON event or platform object a line, plain or gzip; - is standard input. A mention's `start`
    and `end` count code points of the text, which in an article comes after the title and a line feed.
    """
    from weekcast.connectors.readers import load_reader
    from weekcast.operations.texts.tagging import tagged
    from weekcast.schemas.codec import encode

    reader, source = load_reader(settings), EventInput(files, TERMINAL)
    for events in source.events(settings.calendar):
        lines = list(map(encode, tagged(reader, events)))
        click.echo(b"\n".join(lines), nl=bool(lines))
    source.finish()
