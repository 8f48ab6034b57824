"""`weekcast tag`."""

from pathlib import Path

import click

from weekcast.cli.shared.event_input import EventInput, event_files
from weekcast.cli.shared.options import with_settings
from weekcast.schemas.settings import Settings


@click.command("tag")
@event_files
@with_settings
def command(files: tuple[Path, ...], settings: Settings) -> None:
    """Print one JSON line per post, in order: its language, country, medical mentions, and whether it reports illness.

    Each FILE holds one JSON event or platform object a line, plain or gzip; - is standard input. A mention's `start`
    and `end` count code points of the post's text.
    """
    from weekcast.connectors.readers import load_reader
    from weekcast.schemas.codec import encode
    from weekcast.schemas.events import Post
    from weekcast.schemas.regions import country_of
    from weekcast.text.reading import NO_FINDING

    reader, source = load_reader(settings), EventInput(files)
    for events in source.events(settings.calendar):
        posts = [event for event in events if isinstance(event, Post)]
        reading, lines = reader.read_posts(posts), []
        for i, (post, lang, region) in enumerate(zip(posts, reading.langs, reading.regions, strict=True)):
            finding = reading.findings.get(i, NO_FINDING)
            line = {"id": post.id, "lang": lang, "country": country_of(region or ""), "region": region}
            lines.append(encode(line | {"illness_report": finding.illness_report, "mentions": finding.mentions}))
        click.echo(b"\n".join(lines), nl=bool(lines))
    source.finish()
