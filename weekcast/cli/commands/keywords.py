"""`weekcast keywords`: choose news keywords, and count them by week."""

from pathlib import Path
from typing import Any

import click

from weekcast.cli.shared.options import event_files, with_settings
from weekcast.cli.shared.outputs import OUTPUT, check_outputs
from weekcast.cli.shared.progress import TERMINAL
from weekcast.schemas.csv_text import csv_text
from weekcast.schemas.settings import Settings


@click.command("keywords")
@event_files
@click.option("--seed", "seeds", multiple=True, metavar="WORD", help="Find words like this one. Repeatable.")
@click.option("--unlike", multiple=True, metavar="WORD", help="Prefer words unlike this one. Repeatable.")
@click.option("--exclude", multiple=True, metavar="PATTERNS", help="Words to drop, with commas, such as avian,h5*.")
@click.option("--nearest", type=click.IntRange(0, 500), default=15, show_default=True, help="Words to consider.")
@click.option("--until", metavar="WEEK|DATE", help="Learn only from news up to the end of this week or day.")
@click.option("--counts", type=OUTPUT, help="Write each week's articles per keyword here, for `backtest --signals`.")
@click.option(
    "--hemisphere",
    type=click.Choice(["both", "north", "south"], case_sensitive=False),
    help="Leave the other hemisphere's articles out of the counts.",
)
@with_settings
def command(settings: Settings, counts: Path | None, **flags: Any) -> None:
    """Find the words that `news` events use like a seed word, and print `keyword,score`.

    Put the words in the settings, as `keywords` under [news], to count them in the stream. Without --seed, --counts
    counts the keywords that the settings already have.

    \b
      weekcast keywords news.jsonl --seed influenza --exclude 'avian,h5*,h7*'
      weekcast keywords news.jsonl --seed influenza --until 2013-W31 --counts signals.csv
    """
    from weekcast.operations.texts.keywords import KeywordRequest, choose_keywords

    check_outputs(settings, counts)
    found = choose_keywords(settings, KeywordRequest(**flags, with_counts=counts is not None), TERMINAL)
    if flags["seeds"]:
        click.echo(csv_text(["keyword", "score"], found.scores.items()), nl=False)
    if counts and found.counts:
        counts.write_text(found.counts, encoding="utf-8")
