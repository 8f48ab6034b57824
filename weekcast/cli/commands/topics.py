"""`weekcast topics`: train, evaluate, show, name and chart topics across languages."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from weekcast.cli.shared.options import FILE, FILE_OR_STDIN, event_files, with_settings
from weekcast.cli.shared.outputs import OUTPUT, check_outputs
from weekcast.cli.shared.progress import TERMINAL
from weekcast.schemas.csv_text import csv_text
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings import Settings

if TYPE_CHECKING:
    from weekcast.models.topics.model import TopicModel

_TOPICS = click.IntRange(2, 250)


def _training_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add the fields of `Training`, and the settings."""
    for option in (
        click.option("--seed", type=click.IntRange(min=0), default=0, help="The same seed gives the same topics."),
        click.option("--iterations", type=click.IntRange(min=1), default=2000, help="Gibbs sampling sweeps."),
        click.option(
            "--min-authors", type=click.IntRange(min=5), default=5, help="Leave out words that fewer authors use."
        ),
        click.option("--stop-words", type=FILE, help="A file of more words to leave out."),
        click.option(
            "--language",
            "languages",
            multiple=True,
            metavar="en,es",
            help="By default, those that are aligned, or else the posts' commonest.",
        ),
        click.option(
            "--replace-words/--no-replace-words",
            default=None,
            help="Align posts by the dictionaries. By default, only if there are no translations.",
        ),
        click.option(
            "--dictionary",
            "dictionaries",
            type=(str, str, FILE),
            multiple=True,
            metavar="FROM TO FILE",
            help="Pairs of words, such as `en es words.txt`, for word replacement and for MTA. Repeatable.",
        ),
        click.option("--translations", type=FILE, multiple=True, help="Aligned texts: JSON lines or a table."),
        click.argument("files", nargs=-1, type=FILE_OR_STDIN),
    ):
        function = option(function)
    return with_settings(function)


@click.group(context_settings={"show_default": True})
def command() -> None:
    """Find what posts are about, with topics that mean the same in several languages."""


@command.command()
@click.option("--out", "-o", type=OUTPUT, required=True, help="Where to save the model.")
@click.option("--force", is_flag=True, help="Replace --out even if it has named topics or is not a model.")
@click.option("-k", "--topics", type=_TOPICS, default=50, help="The number of topics.")
@click.option("--aligned", type=click.IntRange(min=0), help="Align only this many documents, chosen at random.")
@_training_options
def train(settings: Settings, out: Path, force: bool, topics: int, aligned: int | None, **flags: Any) -> None:
    """Train on FILES of posts, on translations, or on both, and save the model."""
    from weekcast.connectors.formats.topic_model import is_replaceable, save_model
    from weekcast.operations.texts.topic_training import Training, train_topics

    check_outputs(settings, out, updates=[settings.topics.model])
    if not force and not is_replaceable(out):
        raise WeekcastError(f"{out} has named topics or is not a model: choose another --out, or pass --force")
    model, found = train_topics(settings, Training(**flags), topics, aligned, TERMINAL)
    save_model(model, out)
    figures = {"NPMI": found.npmi, "MTA": found.mta, "MTA by chance": found.mta_chance}
    click.echo(", ".join(f"{name} {value:.3f}" for name, value in figures.items() if value is not None))
    TERMINAL.say(f"Saved {topics} topics. To see them: weekcast topics show {out}")


@command.command()
@click.option("-k", "--topics", type=_TOPICS, multiple=True, default=(10, 25, 50), help="Topics. Repeatable.")
@click.option(
    "--aligned", type=click.IntRange(min=0), multiple=True, help="Documents to align. Repeatable. By default, all."
)
@_training_options
def evaluate(settings: Settings, topics: Sequence[int], aligned: Sequence[int], **flags: Any) -> None:
    """Train for each number of topics and amount of alignment, and print coherence and consistency as CSV.

    npmi is the coherence of a topic's top 10 words. mta is how many of them have a translation among the same topic's
    top 10 in another language, and mta_chance is that count between different topics.
    """
    from weekcast.operations.texts.topic_training import Training, evaluate_topics

    rows = []
    for size, amount, found in evaluate_topics(settings, Training(**flags), topics, aligned, TERMINAL):
        figures = (found.npmi, found.mta, found.mta_chance, found.mta_ratio)
        rows.append([size, amount, *(value and round(value, 3) for value in figures)])
    click.echo(csv_text(["topics", "aligned", "npmi", "mta", "mta_chance", "mta_ratio"], rows), nl=False)


@command.command()
@click.argument("model", type=FILE)
@click.option("--words", type=click.IntRange(min=1), default=10, help="Words per topic and language.")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV instead of a table.")
def show(model: Path, words: int, as_csv: bool) -> None:
    """Print each topic's words, with the languages side by side."""
    from weekcast.connectors.formats.topic_model import load_model

    loaded = load_model(model)
    columns = [map(" ".join, loaded.top_words(language, words)) for language in loaded.languages]
    rows = [[str(number), *cells] for number, cells in enumerate(zip(loaded.names, *columns, strict=True), 1)]
    if as_csv:
        click.echo(csv_text(["topic", "name", *loaded.languages], rows), nl=False)
    else:
        _print_side_by_side(loaded, rows)


@command.command()
@click.argument("model", type=FILE)
@click.argument("names", nargs=-1, required=True, metavar="NUMBER=NAME...")
def name(model: Path, names: Sequence[str]) -> None:
    """Name topics, as in `3=travel 7=vaccines`. Topics with one name count as one; `3=` removes a name."""
    from weekcast.connectors.formats.topic_model import load_model, save_model

    by_number = {}
    for given in names:
        number, equals, text = given.partition("=")
        if not equals or not number.strip().isdecimal() or len(number) > 9:
            raise WeekcastError(f"{given[:60]!r} is not a topic's number and name, such as 3=travel")
        by_number[int(number)] = text.strip()
    renamed = load_model(model).renamed(by_number)
    save_model(renamed, model)
    TERMINAL.say(f"{sum(map(bool, renamed.names))} of {len(renamed.names)} topics have a name.")


@command.command("report")
@click.argument("model", type=FILE)
@event_files
@click.option("--out", "-o", type=OUTPUT, required=True, help="The HTML file to write.")
@click.option("--match", multiple=True, metavar="TEXT", help="Use only posts that hold this. Repeatable.")
@click.option("--totals", type=FILE, help="A table of country,total: posts on any subject. By default, those in FILES.")
@click.option("--incidence", type=FILE, help="A table of country,incidence to correlate with.")
@click.option("--min-posts", type=click.IntRange(min=1), default=20, help="Leave out places with fewer posts.")
@with_settings
def write_page(settings: Settings, out: Path, **flags: Any) -> None:
    """Write one HTML page on the topics of FILES of posts over time and place."""
    from weekcast.operations.texts.topic_report import TopicReportRequest, topic_report

    check_outputs(settings, out)
    page, found = topic_report(settings, TopicReportRequest(**flags), TERMINAL)
    out.write_text(page, encoding="utf-8")
    TERMINAL.say(f"Wrote {out}: {found.posts:,} posts, {len(found.weeks)} weeks, {len(found.places)} places.")


def _print_side_by_side(model: "TopicModel", rows: Sequence[Sequence[str]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_lines=True)
    for heading in ("topic", *model.languages):
        table.add_column(heading, overflow="fold")
    shares = zip(*map(model.shares, model.languages), strict=True)
    for (number, title, *words), topic_shares in zip(rows, shares, strict=True):
        table.add_row(f"{number} {title}", *(f"({s:.1%}) {w}" for s, w in zip(topic_shares, words, strict=True)))
    Console(markup=False, emoji=False, highlight=False).print(table)
