"""Wikimedia's pageview dumps: hourly (`pageviews-` and the older `pagecounts-`) and daily."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import cache
from io import BufferedReader
from pathlib import PurePath
from typing import Literal
from urllib.parse import unquote

from weekcast.connectors.importing.options import ImportOptions
from weekcast.schemas import limits
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.events import Pageview
from weekcast.schemas.times import HOUR_SECONDS
from weekcast.schemas.wiki_names import page_name

_NAME = re.compile(r"page(views|counts)-(\d{8})-(?:(\d\d)\d{4}|([a-z]+))")
_ROW = re.compile(rb"[a-z][\w.-]* \S+ (?:\d+ \d+|(?:\d+ |null )?[a-z-]+ \d+ [A-X\d]*)\r?\n")
_FAMILIES = {
    "": "wikipedia",
    "b": "wikibooks",
    "d": "wiktionary",
    "f": "wikimediafoundation",
    "n": "wikinews",
    "q": "wikiquote",
    "s": "wikisource",
    "v": "wikiversity",
    "voy": "wikivoyage",
    "w": "mediawiki",
    "wd": "wikidata",
}
_WIKIMEDIA_SITES = frozenset(
    {"commons", "meta", "species", "incubator", "outreach", "strategy", "usability", "quality"}
)
_log = logging.getLogger(__name__)


def is_dump(name: str, start: bytes) -> bool:
    return bool(_ROW.match(start) or (_NAME.match(name) and start.startswith(b'"" ')))


def dump_events(file: BufferedReader, source: str, options: ImportOptions) -> Iterator[Pageview]:
    """One event for each page, with desktop, mobile and every spelling of its title added up."""
    time, period = _period(source)
    views: Counter[tuple[str, str]] = Counter()
    skipped = 0
    for cells in _rows(file, source):
        # A daily row leaves out the page id if it has none, as for a redirect.
        count = cells[-2] if len(cells) in ((4,) if period == "hour" else (5, 6)) else ""
        if not count.isdecimal():
            skipped += 1
            continue
        project = _project(cells[0]) if period == "hour" else cells[0]
        if project and options.wants(project, page := _title(cells[1])) and 0 < len(page) <= limits.NAME_CHARS:
            views[project, page] += int(count)
            if len(views) > limits.SIGNALS_PER_WEEK:
                raise WeekcastError(f"{source}: over {limits.SIGNALS_PER_WEEK:,} pages: choose some with --pages FILE")
    if skipped:
        _log.warning("%s: skipped %d lines that are not counts of a page", source, skipped)
    return (Pageview(time, project, page, count, period) for (project, page), count in views.items())


def _period(source: str) -> tuple[float, Literal["hour", "day"]]:
    """The start of the time that the file counts. An hourly file is named after the end of its hour."""
    name = _NAME.search(PurePath(source).name)
    try:
        time = (
            datetime.strptime(name[2] + (name[3] or "00") if name else "", "%Y%m%d%H").replace(tzinfo=UTC).timestamp()
        )
    except ValueError:
        name = None
    if not name:
        raise WeekcastError(f"{source}: only a dump's name gives its time: keep one like pageviews-20240131-100000.gz")
    if name[4] not in (None, "user"):
        raise WeekcastError(f"{source}: it counts {name[4]} traffic: import the file whose name ends in -user")
    return (time, "day") if name[4] else (time - HOUR_SECONDS, "hour")


def check_one_definition(names: Iterable[str]) -> None:
    kinds = {match[1] for name in names if (match := _NAME.search(name))}
    difference = "pagecounts files count desktop requests, robots included, and cannot be joined to pageviews"
    if len(kinds) > 1:
        raise WeekcastError(f"{difference}: import one kind")
    if kinds == {"counts"}:
        _log.warning(difference)


def _rows(file: BufferedReader, source: str) -> Iterable[list[str]]:
    for number, line in enumerate(iter(lambda: file.readline(limits.RECORD_BYTES), b""), 1):
        if len(line) == limits.RECORD_BYTES:
            raise WeekcastError(f"{source}, line {number}: over the limit of {limits.RECORD_BYTES:,} bytes")
        if not line.endswith(b"\n") and not _ROW.match(line + b"\n"):
            raise WeekcastError(f"{source}, line {number}: the file is cut short")
        if line := line.strip():
            yield line.decode(errors="replace").split(" ")


@cache
def _project(code: str) -> str | None:
    """None for the old files' totals of mobile sites, which name no page.

    >>> [_project(code) for code in ("en", "en.m", "de.m.b", "commons.m", "www.wd", "en.mw")]
    ['en.wikipedia', 'en.wikipedia', 'de.wikibooks', 'commons.wikimedia', 'wikidata', None]
    """
    site, *marks = code.lower().split(".")
    if site in _WIKIMEDIA_SITES and "m" in marks:
        return f"{site}.wikimedia"
    family = _FAMILIES.get("".join(mark for mark in marks if mark not in ("m", "zero")))
    return family if site in ("www", "m") or not family else f"{site}.{family}"


def _title(written: str) -> str:
    r"""A title cannot itself hold a percent-escape, so decoding is safe whether or not the dump encodes.

    >>> _title("Sandy%20M%C3%B6lling"), _title(r'"\"Heroes\""')
    ('Sandy_Mölling', '"Heroes"')
    """
    if written.startswith('"') and written.endswith('"') and '\\"' in written:
        written = re.sub(r"\\(.)", r"\1", written[1:-1])
    return page_name(unquote(written)) if "%" in written else written
