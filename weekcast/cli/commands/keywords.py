"""`weekcast keywords`: choose news keywords, and count them by week."""

from collections.abc import Sequence
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from weekcast.cli.shared.event_input import EventInput, event_files
from weekcast.cli.shared.options import with_settings
from weekcast.cli.shared.outputs import OUTPUT, check_outputs
from weekcast.cli.shared.progress import progress
from weekcast.schemas.errors import WeekcastError

if TYPE_CHECKING:
    from weekcast.schemas.events import News
    from weekcast.schemas.settings import Settings
    from weekcast.schemas.weeks import Calendar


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
def command(
    settings: "Settings",
    files: tuple[Path, ...],
    seeds: tuple[str, ...],
    unlike: tuple[str, ...],
    exclude: tuple[str, ...],
    nearest: int,
    until: str | None,
    counts: Path | None,
    hemisphere: Any,
) -> None:
    """Find the words that `news` events use like a seed word, and print `keyword,score`.

    Put the words in the settings, as `keywords` under [news], to count them in the stream. Without --seed, --counts
    counts the keywords that the settings already have.

    \b
      weekcast keywords news.jsonl --seed influenza --exclude 'avian,h5*,h7*'
      weekcast keywords news.jsonl --seed influenza --until 2013-W31 --counts signals.csv
    """
    from weekcast.operations.moments import end_of
    from weekcast.schemas.csv_text import csv_text
    from weekcast.schemas.settings.news import NewsSettings
    from weekcast.studies.keywords import weekly_counts

    if not seeds and not (counts and settings.news.keywords):
        raise click.UsageError("give --seed WORD, or --counts with `keywords` under [news] in the settings")
    if seeds and counts and not until:
        raise click.UsageError("--counts needs --until, so that the weeks to be scored do not choose the words")
    check_outputs(settings, counts)
    cut_off = end_of(until, "--until", settings.calendar) if until else float("inf")
    articles, keywords = _read_news(files, settings.calendar), settings.news.keywords
    if seeds:
        earlier = [article for article in articles if article.time < cut_off]
        if not earlier:
            raise WeekcastError(f"none of the {len(articles):,} articles is from {until} or before")
        patterns = [pattern.strip() for listed in exclude for pattern in listed.split(",")]
        scores = _related(earlier, seeds, unlike, nearest, patterns)
        click.echo(csv_text(["keyword", "score"], scores.items()), nl=False)
        keywords = tuple(scores)
    if counts:
        chosen = NewsSettings(keywords, hemisphere or settings.news.hemisphere)
        counts.write_text(weekly_counts(articles, chosen, settings.calendar), encoding="utf-8")


def _read_news(files: Sequence[Path], calendar: "Calendar") -> list["News"]:
    from weekcast.schemas.events import News

    articles: dict[str, News] = {}
    source = EventInput(files)
    for event in chain.from_iterable(source.events(calendar)):
        if isinstance(event, News):
            articles.setdefault(event.id, event)
    source.finish()
    if not articles:
        raise WeekcastError(f"no `news` events in {', '.join(map(str, files))}")
    return list(articles.values())


def _related(
    articles: list["News"], seeds: Sequence[str], unlike: Sequence[str], nearest: int, exclude: list[str]
) -> dict[str, float]:
    if not find_spec("gensim"):
        raise WeekcastError("word vectors need gensim, which has no release for Python 3.14: use Python 3.11 to 3.13")
    from weekcast.models.papers.related_words import EPOCHS
    from weekcast.studies.keywords import related_keywords

    with progress("Learning word vectors", EPOCHS) as advance:
        return related_keywords(articles, seeds, unlike, nearest, exclude, advance)
