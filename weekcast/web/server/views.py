"""The Faust web views. docs/dashboard.md lists them."""

import os
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import NamedTuple
from urllib.parse import parse_qsl

from faust.types import AppT
from faust.web import Request, Response, View

from weekcast.engine.queries.tables import LISTINGS
from weekcast.schemas.codec import encode
from weekcast.schemas.errors import BadValue, WeekcastError
from weekcast.web.dashboard import PAGES, prepare
from weekcast.web.dashboard.alert import mark_of
from weekcast.web.dashboard.visit import ALERT, NotFound, Visit
from weekcast.web.server import api
from weekcast.web.server.access import Access, Refusal
from weekcast.web.server.metrics import CONTENT_TYPE, metrics_text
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


_Answer = Callable[[Request], Awaitable[_Reply]]


def add_views(app: AppT, source: Source) -> None:
    """Raises `WeekcastError` if the address is open to others and there is no token."""
    access = Access(app.conf.web_bind, os.environ)
    site = _Site(source, access)

    def serve(path: str, to_anyone: Callable[[], _Reply] | None = None, **answers: _Answer) -> None:
        """`answers` are by method. `to_anyone` answers those who have no access."""

        async def respond(view: View, request: Request) -> Response:
            if refusal := access.refusal(request.headers):
                reply = to_anyone() if to_anyone else _refused(refusal)
            else:
                reply = await answers["post" if request.method == "POST" else "get"](request)
            return view.bytes(reply.body, status=reply.status, headers=_HEADERS | reply.headers)

        app.page(path, name=path)(type("Page", (View,), dict.fromkeys([*answers, "head"], respond)))

    def readiness(in_full: bool) -> _Reply:
        status = source.status()
        return _json(status if in_full else {"ready": status.ready}, 200 if status.ready else 503)

    for address in PAGES:
        forms = {"post": site.review} if address == ALERT else {}
        serve(f"/{address.lstrip('./')}", None, get=partial(site.page, address), **forms)
    serve(
        "/health", lambda: _json({"alive": True}), get=_data(lambda query: _json(api.status_json(source, time.time())))
    )
    serve("/ready", partial(readiness, in_full=False), get=_data(lambda query: readiness(in_full=True)))
    serve("/metrics", get=_data(lambda query: _Reply(metrics_text(source, time.time()), _type(CONTENT_TYPE))))
    serve("/series", get=_data(lambda query: _json(api.series_json(source.board))))
    for table in LISTINGS:
        serve(f"/{table}", get=_data(partial(_table_json, source, table)))
        serve(f"/{table}.csv", get=_data(partial(_table_csv, source, table)))
    prepare()


class _Site:
    """The dashboard's pages, and its one form."""

    def __init__(self, source: Source, access: Access) -> None:
        self._source, self._access = source, access

    async def page(self, address: str, request: Request) -> _Reply:
        visit = await self._visit(address, request)
        try:
            return _html(PAGES[address](visit))
        except BadValue as error:
            return _problem(visit, str(error), 404 if isinstance(error, NotFound) else 400)

    async def review(self, request: Request) -> _Reply:
        """Store an analyst's mark, and send the browser back to the alert."""
        form = dict(parse_qsl((await request.read()).decode(errors="replace")))
        visit = await self._visit(ALERT, request)
        if refusal := self._access.form_refusal(request.headers, form.get("key", "")):
            return _problem(visit, refusal.reason, refusal.status)
        try:
            await self._source.desk.mark(visit.query.get("id", ""), mark_of(form, visit.now))
        except WeekcastError as error:
            return _problem(visit, f"nothing was changed: {error}", 400 if isinstance(error, BadValue) else 503)
        return _Reply(b"", {"Location": f"{visit.changed()}#review"}, 303)

    async def _visit(self, address: str, request: Request) -> Visit:
        assessments = await self._source.desk.assessments()
        return Visit(self._source, address, request.query, time.time(), assessments, self._access.form_key)


def _data(answer: Callable[[api.Query], _Reply]) -> _Answer:
    """A view for programs, which get a bad query's cause as JSON."""

    async def reply_to(request: Request) -> _Reply:
        try:
            return answer(request.query)
        except BadValue as error:
            return _json({"error": str(error)}, 400)

    return reply_to


def _refused(refusal: Refusal) -> _Reply:
    return _json({"error": refusal.reason}, refusal.status, refusal.headers)


def _problem(visit: Visit, problem: str, status: int) -> _Reply:
    return _html(
        visit.render("problem", "This cannot be shown" if status == 404 else "That did not work", problem=problem),
        status,
    )


def _table_json(source: Source, table: str, query: api.Query) -> _Reply:
    return _json(api.table_json(source.board, table, query))


def _table_csv(source: Source, table: str, query: api.Query) -> _Reply:
    headers = _type("text/csv; charset=utf-8") | {"Content-Disposition": f'attachment; filename="{table}.csv"'}
    return _Reply(api.table_csv(source.board, table, query).encode(), headers)


def _json(value: object, status: int = 200, headers: dict[str, str] | None = None) -> _Reply:
    return _Reply(encode(value), _type("application/json") | (headers or {}), status)


def _html(page: str, status: int = 200) -> _Reply:
    return _Reply(page.encode(errors="replace"), _type("text/html; charset=utf-8"), status)


def _type(content_type: str) -> dict[str, str]:
    return {"Content-Type": content_type}
