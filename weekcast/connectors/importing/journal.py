"""The record of a deployment's imports, and the events that take one back."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Literal

import msgspec
from msgspec import Struct

from weekcast.connectors.importing.changes import Change, issues_by_week
from weekcast.connectors.storage.notes import Notes
from weekcast.connectors.storage.versioned import decode_versioned
from weekcast.engine.board.figures import FigureBook
from weekcast.engine.messages import IssuedFigure
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.events import Event, News, Official, Pageview, Signal, Undo
from weekcast.schemas.sources import NEWS, PAGEVIEW, SIGNAL
from weekcast.schemas.weeks import Calendar
from weekcast.schemas.wiki_names import page_name, project_name

_PREFIX = "import/"
_VERSION = 1


class JournalEntry(Struct):
    """One import. It is written before its events are sent, so that even an interrupted one can be undone."""

    time: float
    source: str
    changes: list[Change]
    others: int = 0
    """How many signal, pageview and news events it had."""
    ends_in_break: bool = True
    """Whether the file's last line had a line break."""
    stage: Literal["interrupted", "sent", "counted", "undone"] = "interrupted"
    version: int = _VERSION
    names: dict[str, list[str]] = {}
    """By source, the signals, pages or article ids of those events. Entries written by 0.1.0 have none."""


def read_journal(notes: Notes) -> list[JournalEntry]:
    """Oldest first. An import's number is its place here, from 1."""
    entries = []
    for name, stored in notes.read(_PREFIX).items():
        try:
            entries.append(decode_versioned(zlib.decompress(stored), JournalEntry, _VERSION, "the journal of imports"))
        except (zlib.error, msgspec.DecodeError) as error:
            raise WeekcastError(f"the journal of imports is damaged, in {name}: {error}") from None
    return sorted(entries, key=lambda entry: entry.time)


def write_entry(notes: Notes, entry: JournalEntry) -> None:
    notes.write({f"{_PREFIX}{entry.time!r}": zlib.compress(msgspec.json.encode(entry))})


def names_in(events: Iterable[Event]) -> dict[str, list[str]]:
    """What an entry must remember of these events to take them back. The counters keep the values they replace."""
    names: dict[str, dict[str, None]] = defaultdict(dict)
    for event in events:
        if isinstance(event, Signal):
            names[SIGNAL + event.source][event.name] = None
        elif isinstance(event, Pageview):
            names[PAGEVIEW + project_name(event.project)][page_name(event.page)] = None
        elif isinstance(event, News):
            names[NEWS][event.id] = None
    return {source: list(its) for source, its in names.items()}


def undoing_others(entry: JournalEntry) -> list[Undo]:
    return [Undo(entry.time, source, name) for source, names in entry.names.items() for name in names]


def traces(
    entry: JournalEntry, book: FigureBook, calendar: Calendar
) -> Iterator[tuple[Change, IssuedFigure, list[IssuedFigure]]]:
    """Each of the import's rows that the deployment holds, the issue that it became, and all issues of its week."""
    by_week = cache(lambda series: issues_by_week(book, series))
    for change in entry.changes:
        issues = by_week(change.series).get(calendar.parse(change.week), [])
        if change.issued is None:
            own = [one for one in issues if not one.dated and one.issued not in dict(change.held)]
        else:
            own = [one for one in issues if one.issued == calendar.dated_issue(change.issued)]
        if figure := next((one for one in own if one.value == change.value), None):
            yield change, figure, issues


def undoing(entry: JournalEntry, book: FigureBook, calendar: Calendar) -> list[Official]:
    """Events after which each week has the issues that it would have had without the import."""
    rebuilt, replaced = [], []
    for change, figure, issues in traces(entry, book, calendar):
        if calendar.dated_issue(figure.issued) != figure.issued:
            # No event can name a time of issue on a week's boundary, where an undated first figure lies.
            others = [one for one in issues if one != figure]
            rebuilt.append(change.erasure(None))
            rebuilt += [change.issue(one.value, one.issued if one.dated else None, one.unfinished) for one in others]
        elif figure.issued in (held := dict(change.held)):
            replaced.append(change.issue(held[figure.issued], figure.issued, change.was_unfinished))
        else:
            replaced.append(change.erasure(figure.issued))
    return rebuilt + replaced
