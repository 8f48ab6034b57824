"""The public data of De Toni, Consonni and Montresor (2021), turned into the tables that `backtest` reads."""

import io
import re
import tarfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import fsum, isnan, nan

from weekcast.connectors.tables import Table, parse_table
from weekcast.schemas import limits
from weekcast.schemas.csv_text import csv_text
from weekcast.schemas.errors import BadValue, WeekcastError
from weekcast.schemas.weeks import Calendar

COMMIT = "40cbede52bc4e95d52369eebe4a50ad4b71369d1"
ARCHIVE_URL = f"https://codeload.github.com/fluTN/influenza/tar.gz/{COMMIT}"
COUNTRIES = ("belgium", "germany", "italy", "netherlands")

_PAGE_SETS = {"pagerank": "pagerank", "cyclerank": "cyclerank", "categories": "new_data"}
"""Each way of choosing pages, and its folder of views. A page in several sets has its views from the first."""
_WANTED = re.compile(
    r"[^/]+/data/(keywords/keywords_\w+\.txt|wikipedia_\w+/(?:pagerank|cyclerank|new_data)/\d{4}\.csv"
    r"|\w+/new_data/\d{4}_\d{4}\.csv)"
)


def convert(archive: bytes) -> dict[str, str]:
    """From the repository as a tar archive, the text of each file to write, by relative path."""
    files = dict(_wanted_files(archive))
    converted = {}
    for country in COUNTRIES:
        converted[f"wiki-{country}/signals.csv"] = _signals(files, country)
        converted[f"wiki-{country}/official.csv"] = _official(files, country)
        for method in _PAGE_SETS:
            name = f"keywords/keywords_{'' if method == 'categories' else f'{method}_'}{country}.txt"
            [(_, text)] = _under(files, name)
            converted[f"wiki-{country}/pages-{method}.txt"] = text.replace("\\", "")
    return converted


def _wanted_files(archive: bytes) -> Iterator[tuple[str, str]]:
    """Read in memory: no name in the archive ever becomes a path."""
    try:
        with tarfile.open(fileobj=io.BytesIO(archive), mode="r:gz") as members:
            for member in members:
                if member.offset_data + member.size > 4 * limits.FILE_BYTES:
                    raise WeekcastError(f"the archive unpacks to over the limit of {4 * limits.FILE_BYTES:,} bytes")
                if (wanted := _WANTED.fullmatch(member.name)) and (file := members.extractfile(member)):
                    yield wanted[1], file.read().decode("utf-8-sig")
    except (tarfile.TarError, EOFError, OSError, KeyError, zlib.error, UnicodeDecodeError) as error:
        raise WeekcastError(f"the download is not a whole tar.gz archive of fluTN/influenza: {error}") from None


def _under(files: dict[str, str], prefix: str) -> list[tuple[str, str]]:
    if found := sorted(item for item in files.items() if item[0].startswith(prefix)):
        return found
    raise WeekcastError(f"the archive has no data/{prefix}: it should be fluTN/influenza at commit {COMMIT[:7]}")


def _tables(files: dict[str, str], folder: str) -> list[Table]:
    return [parse_table(text, f"data/{name}", ["week"]) for name, text in _under(files, folder)]


def _weekly(table: Table, columns: Iterable[int]) -> Iterator[tuple[str, list[float]]]:
    """Each row's week label and numbers.

    The files label a day with its calendar year and its ISO week number. So `2016-53`, a week that does not exist, is
    the January days of 2015-W53, and gets that label. Any other week 53 that its year does not have is left out.
    """
    iso = Calendar.ISO
    for row, (text, values) in enumerate(
        zip(table.texts(table.require("week")), table.matrix(list(columns)).tolist(), strict=True)
    ):
        try:
            yield iso.label(iso.parse(text)), values
        except BadValue as error:
            if not re.fullmatch(r"\d{4}\D*53", text):
                raise table.error(row, str(error)) from None
            if (before := iso.label(iso.first_week(int(text[:4])) - 1)).endswith("53"):
                yield before, values


def _signals(files: dict[str, str], country: str) -> str:
    views: dict[str, dict[str, float]] = {}
    for folder in _PAGE_SETS.values():
        views = _views(_tables(files, f"wikipedia_{country}/{folder}/")) | views
    pages, weeks = sorted(views), sorted({week for by_week in views.values() for week in by_week})
    return csv_text(["week", *pages], ([week, *(views[page].get(week) for page in pages)] for week in weeks))


def _views(tables: list[Table]) -> dict[str, dict[str, float]]:
    """By page and week. A week that two years' files share is their sum, and is missing if either part is."""
    parts: dict[str, list[dict[str, float]]] = defaultdict(list)
    for table in tables:
        columns = [at for at, page in enumerate(table.header) if page and at != table.require("week")]
        for week, values in _weekly(table, columns):
            parts[week].append({table.header[at]: value for at, value in zip(columns, values, strict=True)})
    views: dict[str, dict[str, float]] = defaultdict(dict)
    for week, rows in parts.items():
        for page in rows[0]:
            if not isnan(total := fsum(row.get(page, nan) for row in rows)):
                views[page][week] = int(total) if total.is_integer() else total
    return views


def _official(files: dict[str, str], country: str) -> str:
    tables = _tables(files, f"{country}/new_data/")
    figures = {week: value for t in tables for week, [value] in _weekly(t, [t.require("incidence")]) if value == value}
    return csv_text(["week", "value"], sorted(figures.items()))
