"""The Faust web views. docs/dashboard.md lists them."""

import os
import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from faust.types import AppT
from faust.web import Request, Response, View

from weekcast.engine.queries.tables import LISTINGS
from weekcast.schemas.codec import encode
from weekcast.schemas.errors import BadValue
from weekcast.web import api, metrics
from weekcast.web.access import Access
from weekcast.web.dashboard import dashboard
from weekcast.web.status import Source

_HEADERS = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
}


class _Reply(NamedTuple):
    body: bytes
    headers: dict[str, str]
    status: int = 200


def add_views(app: AppT, source: Source) -> None:
    """Raises `WeekcastError` if the address is open to others and there is no token."""
    access = Access(app.conf.web_bind, os.environ)

    def page(path: str, answer: Callable[[api.Query], _Reply], to_anyone: Callable[[], _Reply] | None = None) -> None:
        def reply_to(request: Request) -> _Reply:
            if refusal := access.refusal(request.headers):
                return to_anyone() if to_anyone else _json({"error": refusal.reason}, refusal.status, refusal.headers)
            try:
                return answer(request.query)
            except BadValue as error:
                return _json({"error": str(error)}, 400)

        async def get(view: View, request: Request) -> Response:
            reply = reply_to(request)
            return view.bytes(reply.body, status=reply.status, headers=_HEADERS | reply.headers)

        app.page(path, name=path)(type("Page", (View,), {"get": get, "head": get}))

    def status(query: api.Query) -> _Reply:
        return _json(api.status_json(source, time.time()))

    def readiness(in_full: bool) -> _Reply:
        status = source.status()
        return _json(status if in_full else {"ready": status.ready}, 200 if status.ready else 503)

    page("/", lambda query: _html(dashboard(source, query, time.time())))
    page("/health", status, to_anyone=lambda: _json({"alive": True}))
    page("/ready", lambda query: readiness(in_full=True), to_anyone=lambda: readiness(in_full=False))
    page("/metrics", lambda query: _Reply(metrics.metrics_text(source, time.time()), _type(metrics.CONTENT_TYPE)))
    page("/series", lambda query: _json(api.series_json(source.board)))
    for table in LISTINGS:
        page(f"/{table}", partial(_table_json, source, table))
        page(f"/{table}.csv", partial(_table_csv, source, table))


def _table_json(source: Source, table: str, query: api.Query) -> _Reply:
    return _json(api.table_json(source.board, table, query))


def _table_csv(source: Source, table: str, query: api.Query) -> _Reply:
    headers = _type("text/csv; charset=utf-8") | {"Content-Disposition": f'attachment; filename="{table}.csv"'}
    return _Reply(api.table_csv(source.board, table, query).encode(), headers)


def _json(value: object, status: int = 200, headers: dict[str, str] | None = None) -> _Reply:
    return _Reply(encode(value), _type("application/json") | (headers or {}), status)


def _html(page: str) -> _Reply:
    return _Reply(page.encode(), _type("text/html; charset=utf-8"))


def _type(content_type: str) -> dict[str, str]:
    return {"Content-Type": content_type}
