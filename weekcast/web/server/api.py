"""The JSON API and its CSV downloads."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import TypeVar, get_args

from weekcast.engine.board.board import Board
from weekcast.engine.queries.freshness import freshness
from weekcast.engine.queries.tables import LISTINGS, Listing, Selection
from weekcast.schemas.csv_text import csv_text
from weekcast.schemas.errors import BadValue, quoted
from weekcast.schemas.outputs import AlertKind
from weekcast.schemas.regions import ALL
from weekcast.schemas.times import format_time
from weekcast.web.status import Source, records_read, reference_time
from weekcast.web.words.names import region_meant

MOST_ROWS = {"track": 3_000, "official": 15_000, "counts": 15_000}
"""Answers are made on the worker's event loop, so a larger one would hold up its work."""

_NAMES = ("target", "region", "source", "signal", "kind", "stratum")
_WEEKS = ("week", "from", "to")

Query = Mapping[str, str]
T = TypeVar("T")


def table_json(board: Board, table: str, query: Query) -> Sequence[object]:
    """Nowcasts and alerts as on their topics, and other tables as an object for each row."""
    listing = _listing(board, table, query)
    if listing.records is not None:
        return _limited(table, listing.records)
    return [dict(zip(listing.columns, row, strict=True)) for row in _limited(table, listing.rows)]


def table_csv(board: Board, table: str, query: Query) -> str:
    listing = _listing(board, table, query)
    return csv_text(listing.columns, _limited(table, listing.rows))


def series_json(board: Board) -> list[dict[str, object]]:
    problems = board.nowcasts.problems()
    return [
        {
            "target": series.target,
            "region": series.region,
            "stratum": series.stratum or None,
            "unit": board.settings.target(*series).unit,
            "problem": problems.get(series),
        }
        for series in board.figures.series()
    ]


def status_json(source: Source, now: float) -> dict[str, object]:
    board, closing, calendar = source.board, source.board.closing, source.board.settings.calendar
    return {
        "worker": source.status(),
        "calendar": calendar,
        "live": closing.live,
        "event_time": None if closing.clock is None else format_time(closing.clock),
        "closed_week": None if closing.closed is None else calendar.label(closing.closed),
        "records": records_read(board),
        "rejected": dict(board.rejected()),
        "feeds": [
            {"source": feed.source, "newest": format_time(feed.newest), "state": feed.state}
            for feed in freshness(board, reference_time(board, now))
        ],
        "arrivals": {name: format_time(arrived) for name, arrived in sorted(board.arrivals.by_source.items())},
    }


def _listing(board: Board, table: str, query: Query) -> Listing:
    if unknown := sorted(set(query) - {*_NAMES, *_WEEKS}):
        raise BadValue(f"unknown parameter {unknown[0][:40]!r}: use {', '.join(_NAMES + _WEEKS)}")
    calendar = board.settings.calendar
    selection = Selection(*(query.get(name) or None for name in _NAMES))  # type: ignore[arg-type]
    if selection.kind not in (None, *get_args(AlertKind)):
        raise BadValue(f"unknown kind {quoted(selection.kind)}: use {', '.join(get_args(AlertKind))}")
    if selection.region:
        selection = replace(selection, region=region_meant(selection.region, _regions(board, table)))
    week, first, last = (calendar.parse(query[name]) if query.get(name) else None for name in _WEEKS)
    if week is not None:
        first = last = week
    if table == "counts":
        selection = replace(selection, region=selection.region or ALL)
    every = selection.weeks
    weeks = range(every.start if first is None else first, every.stop if last is None else last + 1)
    return LISTINGS[table](board, replace(selection, weeks=weeks))


def _regions(board: Board, table: str) -> set[str]:
    """Those that a name in a query of this table may mean."""
    if table == "counts":
        tallies = (
            board.counts.tallies(source, week) for source, weeks in board.counts.activity.items() for week in weeks
        )
        own = set[str]().union(*(tally.counts for of_week in tallies for tally in of_week))
        return {whole for region in own for whole in board.geography.containing(region)}
    with_alerts = {alert.region for alert in board.alerts.raised()} if table == "alerts" else set()
    return with_alerts | {series.region for series in board.figures.series()}


def _limited(table: str, rows: Iterable[T]) -> list[T]:
    most = MOST_ROWS.get(table)
    found = list(islice(rows, most and most + 1))
    if most and len(found) > most:
        raise BadValue(f"the answer has over {most:,} rows: narrow it, as with from and to, or use `weekcast export`")
    return found
