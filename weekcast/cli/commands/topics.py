"""`weekcast topics`: train, evaluate, show, name and chart topics across languages."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from weekcast.cli.shared.event_input import event_files
from weekcast.cli.shared.options import FILE, with_settings
from weekcast.cli.shared.outputs import OUTPUT, check_outputs
from weekcast.cli.shared.progress import progress
from weekcast.cli.shared.topic_inputs import load_material, load_posts, say, training_options
from weekcast.schemas.errors import WeekcastError

if TYPE_CHECKING:
    from weekcast.models.topics.model import TopicModel
    from weekcast.schemas.settings import Settings

_TOPICS = click.IntRange(2, 250)


@click.group(context_settings={"show_default": True})
def command() -> None:
    """Find what posts are about, with topics that mean the same in several languages."""


@command.command()
@click.option("--out", "-o", type=OUTPUT, required=True, help="Where to save the model.")
@click.option("--force", is_flag=True, help="Replace --out even if it has named topics or is not a model.")
@click.option("-k", "--topics", type=_TOPICS, default=50, help="The number of topics.")
@click.option("--aligned", type=click.IntRange(min=0), help="Align only this many documents, chosen at random.")
@training_options
def train(
    out: Path,
    force: bool,
    topics: int,
    aligned: int | None,
    min_authors: int,
    iterations: int,
    seed: int,
    **inputs: Any,
) -> None:
    """Train on FILES of posts, on translations, or on both, and save the model."""
    from weekcast.connectors.formats.topic_model import is_replaceable, save_model
    from weekcast.models.topics import quality, sampler

    check_outputs(inputs["settings"], out, updates=[inputs["settings"].topics.model])
    if not force and not is_replaceable(out):
        raise WeekcastError(f"{out} has named topics or is not a model: choose another --out, or pass --force")
    material, dictionaries = load_material(**inputs)
    corpus = material.corpus(aligned, min_authors, seed, must_link=True)
    sizes = ", ".join(f"{language} {len(words):,}" for language, words in corpus.vocabularies.items())
    say(f"{len(corpus.aligned):,} documents, {corpus.aligned.sum():,} aligned. Distinct words: {sizes}.")
    with progress("Training", iterations) as advance:
        model = sampler.train(corpus, topics, iterations, seed, advance)
    save_model(model, out)
    found = quality.measure(model, corpus, dictionaries)
    figures = {"NPMI": found.npmi, "MTA": found.mta, "MTA by chance": found.mta_chance}
    click.echo(", ".join(f"{name} {value:.3f}" for name, value in figures.items() if value is not None))
    say(f"Saved {topics} topics. To see them: weekcast topics show {out}")


@command.command()
@click.option("-k", "--topics", type=_TOPICS, multiple=True, default=(10, 25, 50), help="Topics. Repeatable.")
@click.option(
    "--aligned", type=click.IntRange(min=0), multiple=True, help="Documents to align. Repeatable. By default, all."
)
@training_options
def evaluate(
    topics: Sequence[int], aligned: Sequence[int], min_authors: int, iterations: int, seed: int, **inputs: Any
) -> None:
    """Train for each number of topics and amount of alignment, and print coherence and consistency as CSV.

    npmi is the coherence of a topic's top 10 words. mta is how many of them have a translation among the same topic's
    top 10 in another language, and mta_chance is that count between different topics.
    """
    from weekcast.models.topics import quality, sampler
    from weekcast.schemas.csv_text import csv_text

    material, dictionaries = load_material(**inputs)
    amounts: Sequence[int | None] = aligned or [None]
    rows = []
    with progress("Training", iterations * len(topics) * len(amounts)) as advance:
        for amount in amounts:
            corpus = material.corpus(amount, min_authors, seed)
            for size in topics:
                found = quality.measure(sampler.train(corpus, size, iterations, seed, advance), corpus, dictionaries)
                figures = (found.npmi, found.mta, found.mta_chance, found.mta_ratio)
                rows.append([size, int(corpus.aligned.sum()), *(value and round(value, 3) for value in figures)])
    click.echo(csv_text(["topics", "aligned", "npmi", "mta", "mta_chance", "mta_ratio"], rows), nl=False)


@command.command()
@click.argument("model", type=FILE)
@click.option("--words", type=click.IntRange(min=1), default=10, help="Words per topic and language.")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV instead of a table.")
def show(model: Path, words: int, as_csv: bool) -> None:
    """Print each topic's words, with the languages side by side."""
    from weekcast.connectors.formats.topic_model import load_model
    from weekcast.schemas.csv_text import csv_text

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
    say(f"{sum(map(bool, renamed.names))} of {len(renamed.names)} topics have a name.")


@command.command("report")
@click.argument("model", type=FILE)
@event_files
@click.option("--out", "-o", type=OUTPUT, required=True, help="The HTML file to write.")
@click.option("--match", multiple=True, metavar="TEXT", help="Use only posts that hold this. Repeatable.")
@click.option("--totals", type=FILE, help="A table of country,total: posts on any subject. By default, those in FILES.")
@click.option("--incidence", type=FILE, help="A table of country,incidence to correlate with.")
@click.option("--min-posts", type=click.IntRange(min=1), default=20, help="Leave out places with fewer posts.")
@with_settings
def write_page(
    settings: "Settings",
    model: Path,
    files: Sequence[Path],
    out: Path,
    match: Sequence[str],
    totals: Path | None,
    incidence: Path | None,
    min_posts: int,
) -> None:
    """Write one HTML page on the topics of FILES of posts over time and place."""
    from weekcast.connectors.formats.topic_files import read_place_figures
    from weekcast.connectors.formats.topic_model import load_model
    from weekcast.studies.topics import tally_posts
    from weekcast.web.topics_page import topics_page

    check_outputs(settings, out)
    loaded = load_model(model)
    control = read_place_figures(totals, "total", "posts", "count") if totals else {}
    rates = read_place_figures(incidence, "incidence", "rate", "value") if incidence else {}
    labels, tally, own_totals = tally_posts(loaded, load_posts(settings, files), settings.calendar, match)
    prevalence = tally.prevalence(control or own_totals, min_posts)
    if not (prevalence.shares > 0).any():
        raise WeekcastError(f"no post has a word that {model} knows; its languages are {', '.join(loaded.languages)}")
    for path, figures in ((totals, control), (incidence, rates)):
        if path and (absent := [place for place in prevalence.places if place not in figures]):
            say(f"{path} has no figure for {', '.join(absent)}.")
    page = topics_page(loaded, labels, prevalence, settings.calendar, rates, match, has_control=bool(control))
    out.write_text(page, encoding="utf-8")
    say(f"Wrote {out}: {prevalence.posts:,} posts, {len(prevalence.weeks)} weeks, {len(prevalence.places)} places.")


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
