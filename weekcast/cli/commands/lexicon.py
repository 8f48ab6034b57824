"""`weekcast lexicon`: show, search, extend and import medical terms."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from weekcast.cli.shared.options import FILE, with_settings
from weekcast.cli.shared.outputs import protect_inputs
from weekcast.cli.shared.progress import TERMINAL
from weekcast.schemas.csv_text import csv_text

if TYPE_CHECKING:
    from weekcast.schemas.settings import Settings
    from weekcast.text.medical.terms import Term
    from weekcast.text.reading import MentionType

_TYPE = click.Choice(["symptom", "disease", "drug"], case_sensitive=False)
_to_option = click.option(
    "--to",
    "--out",
    "-o",
    "path",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The lexicon file to create or extend.  [default: the last of [text] lexicons, else lexicon.csv]",
)


@click.group()
def command() -> None:
    """Show, search, extend and import medical terms.

    Your own terms live in CSV files, which the setting `lexicons` under `[text]` names.
    """


@command.command()
@click.argument("concept", nargs=-1)
@click.option("--type", "kind", type=_TYPE, help="List only concepts of this type.")
@with_settings
def show(concept: tuple[str, ...], kind: str | None, settings: Settings) -> None:
    """List the concepts or, given one by its name or any of its terms, its terms."""
    from weekcast.operations.texts.lexicon import concept_sizes, concept_terms

    if concept:
        _print_terms(concept_terms(settings, " ".join(concept)))
    else:
        click.echo(csv_text(("concept", "type", "terms"), concept_sizes(settings, kind)), nl=False)


@command.command()
@click.argument("text", nargs=-1, required=True)
@with_settings
def search(text: tuple[str, ...], settings: Settings) -> None:
    """List the terms that hold TEXT, whatever their case and accents, the closest first."""
    from weekcast.operations.texts.lexicon import terms_holding

    found = terms_holding(settings, " ".join(text))
    _print_terms(found)
    if not found:
        click.echo("No term matches.", err=True)


@command.command()
@click.argument("terms", nargs=-1, required=True)
@click.option("--concept", default="", help="What the terms mean.  [default: each is its own concept]")
@click.option("--type", "kind", type=_TYPE, help="The type of a new concept.")
@click.option("--language", "--lang", default="", help="The terms' language, such as es.")
@click.option(
    "--match",
    type=click.Choice(["always", "language", "context", "drug", "never"], case_sensitive=False),
    default="always",
    show_default=True,
    help="Count the terms always, in their language, in texts about health, in texts that name a drug, or never.",
)
@_to_option
@with_settings
def add(terms: tuple[str, ...], path: Path | None, settings: Settings, **meaning: Any) -> None:
    """Add TERMS to your lexicon file. Put a term of several words in quotes."""
    from weekcast.operations.texts.lexicon import add_terms

    _print_terms(add_terms(settings, _file_to_write(path, settings), terms, **meaning, feedback=TERMINAL))


@command.command("import")
@click.argument("files", nargs=-1, required=True, type=FILE)
@click.option("--type", "kind", type=_TYPE, help="What an OBO file describes; of other files, take only this type.")
@click.option("--terms", "seen", type=FILE, help="Map only the terms of this table (term, type, count).")
@_to_option
@with_settings
def import_(
    files: tuple[Path, ...], kind: MentionType | None, seen: Path | None, path: Path | None, settings: Settings
) -> None:
    """Add the terms of OBO files, the DrugBank vocabulary, or the UMLS's MRCONSO.RRF with MRSTY.RRF."""
    from weekcast.operations.texts.lexicon import import_terms

    import_terms(settings, _file_to_write(path, settings), files, kind, seen, TERMINAL)


def _print_terms(terms: Sequence[Term]) -> None:
    from weekcast.connectors.formats.lexicons import COLUMNS, term_row

    click.echo(csv_text(COLUMNS, map(term_row, terms)), nl=False)


def _file_to_write(path: Path | None, settings: Settings) -> Path:
    from weekcast.operations.texts.lexicon import default_file

    path = path or default_file(settings)
    protect_inputs(settings, path, updates=settings.text.lexicons)
    return path
