"""Read and extend users' lexicon files: tables with the columns term, concept, type, language and match."""

from collections.abc import Sequence
from pathlib import Path

from weekcast.connectors.files import write_whole
from weekcast.connectors.tables import read_table
from weekcast.schemas.csv_text import csv_text
from weekcast.schemas.errors import BadValue
from weekcast.text.medical.lexicon import Lexicon, term_keys
from weekcast.text.medical.own_terms import OwnTerms
from weekcast.text.medical.terms import Term
from weekcast.text.tagger import Tagger

COLUMNS = ("term", "concept", "type", "language", "match")


def load_tagger(paths: Sequence[Path]) -> Tagger:
    """A tagger with the built-in terms and those of the given files."""
    return Tagger(Lexicon(read_terms(paths).terms if paths else ()))


def read_terms(paths: Sequence[Path]) -> OwnTerms:
    own = OwnTerms()
    for path in paths:
        table = read_table(path, COLUMNS)
        found = [table.require("term"), *map(table.find, COLUMNS[1:])]
        columns = [[""] * len(table.rows) if column is None else table.texts(column) for column in found]
        for row, (key, *cells) in enumerate(zip(term_keys(columns[0]).tolist(), *columns, strict=True)):
            try:
                own.add(key, *cells)
            except BadValue as error:
                raise table.error(row, str(error)) from None
    return own


def term_row(term: Term) -> tuple[str, ...]:
    """Words that a built-in term needs beside it are shown in brackets."""
    text = f"[{term.before}] {term.text} [{term.after}]".removeprefix("[] ").removesuffix(" []")
    return text, term.concept, term.type if term.concept else "", term.language, term.match


def save_terms(path: Path, terms: Sequence[Term]) -> None:
    """Add rows to a file, or create it. They replace rows with the same term; other rows and columns are kept."""
    header: list[str] = []
    rows: list[list[str]] = []
    places: list[int | None] = [None] * len(COLUMNS)
    if path.exists():
        table = read_table(path, COLUMNS)
        replaced = set(term_keys([term.text for term in terms]).tolist())
        keys = term_keys(table.texts(table.require("term"))).tolist()
        cells = zip(*map(table.texts, range(len(table.header))), strict=True)
        rows = [list(row) for row, key in zip(cells, keys, strict=True) if key not in replaced]
        header, places = list(table.header), list(map(table.find, COLUMNS))
    header += [name for name, place in zip(COLUMNS, places, strict=True) if place is None]
    order = [header.index(name) if place is None else place for name, place in zip(COLUMNS, places, strict=True)]
    rows = [row + [""] * (len(header) - len(row)) for row in rows]
    for term in terms:
        values = dict(zip(order, term_row(term), strict=True))
        rows.append([values.get(column, "") for column in range(len(header))])
    write_whole(path, csv_text(header, rows).encode())
