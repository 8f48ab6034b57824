"""`weekcast lexicon`: show, search, extend and import medical terms."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from weekcast.cli.shared.options import FILE, with_settings
from weekcast.cli.shared.outputs import protect_inputs
from weekcast.cli.shared.progress import progress
from weekcast.schemas.csv_text import csv_text
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.wording import counted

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
    terms = _terms_in_force(settings.text.lexicons)
    if concept:
        name = _concept_named(terms, " ".join(concept))
        if not name:
            raise WeekcastError(f"no concept or term is `{' '.join(concept)}`; try `weekcast lexicon search`")
        _print_terms([term for term in terms if term.concept == name])
    else:
        sizes = Counter((term.concept, term.type) for term in terms if term.concept and kind in (None, term.type))
        click.echo(csv_text(("concept", "type", "terms"), sorted((*key, n) for key, n in sizes.items())), nl=False)


@command.command()
@click.argument("text", nargs=-1, required=True)
@with_settings
def search(text: tuple[str, ...], settings: Settings) -> None:
    """List the terms that hold TEXT, whatever their case and accents, the closest first."""
    from weekcast.text.medical.search import search_terms

    found = search_terms(_terms_in_force(settings.text.lexicons), " ".join(text))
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
def add(
    terms: tuple[str, ...],
    concept: str,
    kind: str | None,
    language: str,
    match: str,
    path: Path | None,
    settings: Settings,
) -> None:
    """Add TERMS to your lexicon file. Put a term of several words in quotes."""
    from weekcast.connectors.formats.lexicons import read_terms
    from weekcast.text.medical.lexicon import Lexicon, term_keys

    path, existing = _files(path, settings)
    own = read_terms(existing)
    if concept and not kind:
        concept = _concept_named(Lexicon(own.terms).terms, concept) or concept
    keyed = dict(zip(term_keys(terms).tolist(), terms, strict=True))
    added = [own.add(key, text, concept, kind or "", language, match) for key, text in keyed.items()]
    _save(path, added, settings)
    _print_terms(added)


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
    from weekcast.connectors.formats.vocabularies import read_entries, read_seen_terms
    from weekcast.text.medical.synonyms import group_terms

    path, existing = _files(path, settings)
    wanted = read_seen_terms(seen) if seen else None
    with progress("Importing") as advance:
        entries = read_entries(list(files), kind, advance)
        terms, known, left_out = group_terms(entries, _terms_in_force(existing), wanted)
    click.echo(f"{known:,} terms were known; {left_out:,} are everyday words or formulae, and were left out.", err=True)
    _save(path, terms, settings)


def _terms_in_force(paths: Sequence[Path]) -> list[Term]:
    from weekcast.connectors.formats.lexicons import load_tagger
    from weekcast.text.medical.search import in_force

    return in_force(load_tagger(paths).lexicon.terms)


def _concept_named(terms: Sequence[Term], text: str) -> str | None:
    from weekcast.text.medical.search import concept_named

    return concept_named(terms, text)


def _print_terms(terms: Sequence[Term]) -> None:
    from weekcast.connectors.formats.lexicons import COLUMNS, term_row

    click.echo(csv_text(COLUMNS, map(term_row, terms)), nl=False)


def _files(path: Path | None, settings: Settings) -> tuple[Path, list[Path]]:
    """The file to write, and the lexicon files that exist so far."""
    path = path or (Path("lexicon.csv"), *settings.text.lexicons)[-1]
    protect_inputs(settings, path, updates=settings.text.lexicons)
    return path, [file for file in dict.fromkeys([*settings.text.lexicons, path]) if file.exists()]


def _save(path: Path, terms: Sequence[Term], settings: Settings) -> None:
    from weekcast.connectors.formats.lexicons import save_terms

    if not terms:
        click.echo("There is nothing to add.", err=True)
        return
    save_terms(path, terms)
    click.echo(f"Added {counted(len(terms), 'term')} to {path}.", err=True)
    if path.resolve() not in (file.resolve() for file in settings.text.lexicons):
        click.echo(f'To use the file, name it in the settings: [text] lexicons = ["{path.as_posix()}"]', err=True)
