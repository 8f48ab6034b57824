"""The basic views: health, counts and nowcasts."""

from collections.abc import Callable
from typing import Protocol

from faust.types import AppT
from faust.web import Request, Response, View
from msgspec import Struct

from weekcast.engine.board import Board
from weekcast.engine.counts import COLUMNS
from weekcast.schemas.codec import encode
from weekcast.schemas.regions import ALL, normal_region
from weekcast.schemas.times import format_time


class Status(Struct):
    """What one process is doing."""

    ready: bool
    """It has joined the deployment, holds the state of its partitions and is reading them."""
    partitions: list[int]
    leads: bool
    """It runs the models."""
    lag: dict[str, int] = {}
    """By partition, how many records wait."""


class Source(Protocol):
    """What views show."""

    board: Board

    def status(self) -> Status: ...


def add_views(app: AppT, source: Source) -> None:
    def page(path: str, content: Callable[[Request], tuple[object, int]]) -> None:
        async def get(view: View, request: Request) -> Response:
            body, status = content(request)
            return view.bytes(encode(body), content_type="application/json", status=status)

        app.page(path, name=path)(get)

    page("/health", lambda request: (_health(source), 200))
    page("/ready", lambda request: (status := source.status(), 200 if status.ready else 503))
    page("/counts", lambda request: (_counts(source.board, request), 200))
    page("/nowcasts", lambda request: (source.board.nowcasts.current(), 200))


def _health(source: Source) -> dict[str, object]:
    timeline, calendar = source.board.timeline, source.board.settings.calendar
    return {
        "worker": source.status(),
        "calendar": calendar,
        "event_time": None if timeline.clock is None else format_time(timeline.clock),
        "closed_week": None if timeline.closed is None else calendar.label(timeline.closed),
        "records": sum(progress.offset for progress in timeline.progress.values()),
        "rejected": dict(source.board.rejected()),
    }


def _counts(board: Board, request: Request) -> list[dict[str, object]]:
    """One region's counts, narrowed by any of the other columns that the query names."""
    query = request.query
    rows = (
        dict(zip(COLUMNS, row, strict=True)) for row in board.counts.rows(normal_region(query.get("region") or ALL))
    )
    return [row for row in rows if all(query.get(name) in (None, row[name]) for name in ("week", "source", "signal"))]
