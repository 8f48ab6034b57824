"""What a board holds, as the tables that `export` writes and the API serves."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from math import inf
from typing import Any, NamedTuple

from weekcast.engine.board.board import Board
from weekcast.engine.board.counts import Counts
from weekcast.engine.queries.as_of import as_estimate
from weekcast.models.contract import Estimate
from weekcast.schemas.codec import encode
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.outputs import PROBABILITIES, Alert, Nowcast
from weekcast.schemas.regions import normal_region
from weekcast.schemas.series import Series
from weekcast.schemas.sources import OFFICIAL
from weekcast.schemas.strata import normal_stratum, split_stratum
from weekcast.schemas.times import format_time
from weekcast.schemas.weeks import EVERY_WEEK
from weekcast.schemas.wording import first_few, series_name

_ESTIMATE_COLUMNS = (
    *("target", "region", "stratum", "week", "last_day", "horizon", "complete", "unit", "estimate"),
    *(f"q{probability}" for probability in PROBABILITIES),
    "notes",
)
_ALERT_COLUMNS = (
    *("id", "kind", "region", "stratum", "week", "signals", "message", "supersedes", "evidence"),
    *("state", "last_week"),
)
_MOST_NAMED = 8


@dataclass(frozen=True)
class Selection:
    """What to list. Each table heeds the fields that it has a column for."""

    target: str | None = None
    region: str | None = None
    source: str | None = None
    signal: str | None = None
    kind: str | None = None
    stratum: str | None = None
    """Any label of the whole population, such as `all`, chooses that alone."""
    weeks: range = EVERY_WEEK
    issued_by: float = inf

    def series(self, board: Board, *, every: bool = False) -> list[Series]:
        """Names match in any letter case, unless some match exactly. For `every`, see `FigureBook.series`."""
        found = [series for series in board.figures.series(every=every) if self.has_stratum(series.stratum)]
        for at, name in enumerate((self.target, self.region and normal_region(self.region))):
            if name is not None:
                exact = [series for series in found if series[at] == name]
                found = exact or [series for series in found if series[at].casefold() == name.casefold()]
        return found

    def has_stratum(self, stratum: str | None) -> bool:
        return self.stratum is None or (normal_stratum(self.stratum) or "").casefold() == (stratum or "").casefold()

    def required_series(self, board: Board) -> list[Series]:
        """As `series`, but an error says what there is instead of none."""
        if found := self.series(board):
            return found
        there = list(map(series_name, board.figures.series()))
        if not there:
            raise WeekcastError("there are no official figures yet, and so no estimates: see `weekcast import`")
        asked = "target and region" if self.stratum is None else "target, region and stratum"
        raise WeekcastError(f"no series has that {asked}; there is {first_few(there, _MOST_NAMED)}")


class Listing(NamedTuple):
    columns: tuple[str, ...]
    rows: Iterable[tuple[Any, ...]]
    records: Iterable[Nowcast] | Iterable[Alert] | None = None
    """The outputs that the rows are made from. Both are made only as far as they are read."""


def _listing(columns: tuple[str, ...], rows: Iterable[tuple[Any, ...]], has_strata: bool) -> Listing:
    """A deployment without strata has no column for them."""
    if has_strata:
        return Listing(columns, rows)
    at = columns.index("stratum")
    return Listing(columns[:at] + columns[at + 1 :], (row[:at] + row[at + 1 :] for row in rows))


def estimate_listing(board: Board, estimates: Iterable[tuple[Series, Estimate]]) -> Listing:
    calendar = board.settings.calendar
    units = {one.series: one.unit for one in board.nowcasts.current()}

    def row(series: Series, one: Estimate) -> tuple[object, ...]:
        when = (calendar.label(one.week), calendar.last_day(one.week), one.horizon, str(one.horizon <= 0).lower())
        return *series, *when, units.get(series), one.estimate, *one.quantiles, " ".join(one.notes)

    return _listing(_ESTIMATE_COLUMNS, (row(*pair) for pair in estimates), board.figures.has_strata())


def _of_nowcasts(board: Board, selection: Selection, stored: Callable[[Series], list[Nowcast]]) -> Listing:
    calendar = board.settings.calendar

    def found() -> Iterator[Nowcast]:
        every = (one for series in selection.series(board) for one in stored(series))
        return (one for one in every if calendar.parse(one.week) in selection.weeks)

    estimates = ((one.series, as_estimate(calendar, one)) for one in found())
    return estimate_listing(board, estimates)._replace(records=found())


def _nowcasts(board: Board, selection: Selection) -> Listing:
    return _of_nowcasts(board, selection, board.nowcasts.current)


def _track(board: Board, selection: Selection) -> Listing:
    return _of_nowcasts(board, selection, lambda series: board.nowcasts.track(series, selection.weeks))


def _official(board: Board, selection: Selection) -> Listing:
    """Only a deployment that has unfinished figures has a column for that."""
    columns = ("target", "region", "stratum", "week", "value", "issued", "unfinished")
    width, label = len(columns) - (not board.figures.has_unfinished()), board.settings.calendar.label
    rows = (
        (*series, label(week), figure.value, format_time(figure.issued), str(figure.unfinished).lower())[:width]
        for series in selection.series(board, every=True)
        for week, figure in board.figures.issues(series, selection.weeks)
        if figure.issued <= selection.issued_by
    )
    return _listing(columns[:width], rows, board.figures.has_strata())


def _alerts(board: Board, selection: Selection) -> Listing:
    region = selection.region and normal_region(selection.region)
    found = [
        alert
        for alert in board.alerts.all()
        if region in (None, alert.region)
        and selection.has_stratum(alert.stratum)
        and selection.kind in (None, alert.kind)
        and (selection.target is None or is_of_target(alert, selection.target))
        and board.settings.calendar.parse(alert.week) in selection.weeks
    ]
    rows = (
        (
            a.id,
            a.kind,
            a.region,
            a.stratum or "",
            a.week,
            "; ".join(a.signals),
            a.message,
            a.supersedes,
            _json(a.evidence),
            a.state,
            a.last_week,
        )
        for a in found
    )
    has_strata = board.figures.has_strata() or any(alert.stratum for alert in board.alerts.all())
    return _listing(_ALERT_COLUMNS, rows, has_strata)._replace(records=found)


def is_of_target(alert: Alert, target: str) -> bool:
    """Whether it is about that target's figures or estimates. An alert about a signal belongs to no target."""
    return alert.evidence["source"] == OFFICIAL and target.casefold() in map(str.casefold, alert.signals)


def _json(value: object) -> str:
    return encode(value).decode()


def count_listing(counts: Counts, selection: Selection) -> Listing:
    found = counts.rows(selection.region and normal_region(selection.region), selection.weeks, selection.source)
    split = ((week, region, source, *split_stratum(key), count) for week, region, source, key, count in found)
    rows = (row for row in split if selection.signal in (None, row[3]) and selection.has_stratum(row[4]))
    return _listing(("week", "region", "source", "signal", "stratum", "count"), rows, counts.has_strata())


LISTINGS: dict[str, Callable[[Board, Selection], Listing]] = {
    "nowcasts": _nowcasts,
    "track": _track,
    "official": _official,
    "alerts": _alerts,
    "counts": lambda board, selection: count_listing(board.counts, selection),
}
