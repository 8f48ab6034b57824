"""The files that `weekcast topics` reads beside posts: translations, dictionaries and figures by country."""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path

import msgspec
import orjson
import pycountry

from weekcast.connectors.files import read_text
from weekcast.connectors.tables import parse_table, read_rows, read_table
from weekcast.connectors.tables.regions import country_or_region
from weekcast.models.topics.alignment import Dictionaries
from weekcast.schemas.errors import WeekcastError
from weekcast.text.topic_words import split_words

_HEADER_ROWS = 10
_PLACE_HEADINGS = ("country", "region", "place", "location", "code")


def language_code(name: str) -> str:
    """The ISO 639-1 code for a code or an English name.

    >>> language_code("ES"), language_code("pt-BR"), language_code("French")
    ('es', 'pt', 'fr')
    """
    if code := _language_of(name):
        return code
    raise WeekcastError(f"{name[:40]!r} is not a language code such as en, es or pt")


def read_translations(path: Path, warn: Callable[[str], None]) -> list[dict[str, str]]:
    """Texts by language, from JSON or a table. Keys or columns that are no language are ignored, as is `id`."""
    text = read_text(path)
    records: Iterable[dict]
    if text.lstrip().startswith("{"):
        records = _json_objects(text, path, warn)
    elif text.lstrip().startswith("["):
        records = _json_array(text, path)
    else:
        table = parse_table(text, str(path), _languages())
        records = (dict(zip(table.header, row, strict=True)) for row in table.rows)
    result = []
    for record in records:
        texts = ((key.lower() != "id" and _language_of(key), value) for key, value in record.items())
        if versions := {code: value.strip() for code, value in texts if code and type(value) is str and value.strip()}:
            result.append(versions)
    if not any(len(versions) > 1 for versions in result):
        raise WeekcastError(
            f'{path}: no text in two languages: expected lines like {{"en": "…", "es": "…"}}, '
            "or a table with a column for each language"
        )
    return result


def read_dictionaries(files: Iterable[tuple[str, str, Path]]) -> Dictionaries:
    """Both directions of each file, whose rows are a word in the first language and a word in the second."""
    found: dict[tuple[str, str], dict[str, list[str]]] = {}
    for first, second, path in files:
        source, target = language_code(first), language_code(second)
        if source == target:
            raise WeekcastError(f"{path}: a dictionary needs two different languages, not `{source}` twice")
        forward, backward = found.setdefault((source, target), {}), found.setdefault((target, source), {})
        for word, translation in _word_pairs(path, (source, target)):
            forward.setdefault(word, []).append(translation)
            backward.setdefault(translation, []).append(word)
    return found


def read_place_figures(path: Path, *headings: str) -> dict[str, float]:
    """One number for each country, under one of `headings` or in the only other column. Missing ones are left out."""
    table = read_table(path, (*_PLACE_HEADINGS, *headings))
    places = table.require(*_PLACE_HEADINGS)
    others = [column for column, heading in enumerate(table.header) if heading and column != places]
    figures: dict[str, float] = {}
    values = table.numbers(others[0] if len(others) == 1 else table.require(*headings))
    for row, (name, value) in enumerate(zip(table.texts(places), values.tolist(), strict=True)):
        if math.isnan(value) or not name:
            continue
        if value < 0:
            raise table.error(row, f"{value:g} is negative")
        if figures.setdefault(country_or_region(name), value) != value:
            raise table.error(row, f"a second figure for {name[:40]}: give one row for each country")
    if not figures:
        raise WeekcastError(f"{path}: the table has no figures")
    return figures


def _word_pairs(path: Path, languages: tuple[str, str]) -> list[tuple[str, str]]:
    """A header that names both languages chooses the columns. Phrases are left out: topics hold single words."""
    rows = [cells for _, cells in read_rows(path)]
    for at, header in enumerate(rows[:_HEADER_ROWS]):
        if set(languages) <= set(named := list(map(_language_of, header))):
            columns = list(map(named.index, languages))
            rows = [[cells[column] for column in columns if column < len(cells)] for cells in rows[at + 1 :]]
            break
    pairs = [filled for cells in rows if len(filled := list(filter(None, cells))) == 2]
    words = split_words([cell for pair in pairs for cell in pair])
    single = [(a[0], b[0]) for a, b in zip(words[::2], words[1::2], strict=True) if len(a) == len(b) == 1]
    if not single or 2 * len(pairs) < len(rows):
        raise WeekcastError(f"{path}: not a dictionary: expected a word and its translation on each line")
    return list(dict.fromkeys(single))


def _json_array(text: str, path: Path) -> list[dict]:
    try:
        return msgspec.json.decode(text, type=list[dict])
    except (msgspec.DecodeError, RecursionError) as error:
        raise WeekcastError(f"{path}: not a JSON array of objects: {error}") from None


def _json_objects(text: str, path: Path, warn: Callable[[str], None]) -> Iterator[dict]:
    bad = []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            record = orjson.loads(line) if line.strip() else {}
        except orjson.JSONDecodeError:
            record = None
        if isinstance(record, dict):
            yield record
        else:
            bad.append(number)
    if bad:
        warn(f"{path}: skipped {len(bad):,} lines that are not a JSON object, the first at line {bad[0]}")


def _language_of(name: str) -> str | None:
    return _languages().get(name.strip().lower().partition("-")[0])


@cache
def _languages() -> dict[str, str]:
    coded = [language for language in pycountry.languages if hasattr(language, "alpha_2")]
    return {name.lower(): language.alpha_2 for language in coded for name in (language.name, language.alpha_2)}
