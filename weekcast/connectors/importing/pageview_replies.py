"""Saved replies of Wikimedia's pageviews API: one reply, a list, or one on each line, bare or under `body`."""

import logging
from collections.abc import Iterator
from typing import Any

import orjson

from weekcast.connectors.formats.pageview_items import PageviewItem, parse_items
from weekcast.connectors.importing.options import ImportOptions
from weekcast.schemas.errors import BadValue, WeekcastError
from weekcast.schemas.events import Pageview

_log = logging.getLogger(__name__)


def reply_events(text: str, source: str, options: ImportOptions) -> Iterator[Pageview]:
    """One event for each page and day: people's views if they are told apart, on all devices together."""
    days: dict[tuple[str, str, float], dict[str, dict[str, int]]] = {}
    for item in _items(text, source):
        if options.wants(item.project, item.article):
            agents = days.setdefault((item.project, item.article, item.time), {})
            agents.setdefault(item.agent, {})[item.access] = item.views
    for (project, page, time), agents in days.items():
        if devices := agents.get("user") or agents.get("all-agents"):
            yield Pageview(time, project, page, devices.get("all-access", sum(devices.values())), "day")


def _items(text: str, source: str) -> Iterator[PageviewItem]:
    failed = 0
    for place, reply in _replies(text, source):
        body = reply.get("body", reply) if isinstance(reply, dict) else None
        if not isinstance(body, dict) or not ({"items", "detail"} & body.keys() or "status" in reply):
            raise WeekcastError(f"{place}: not a reply of the pageviews API; events and posts go to `run` as they are")
        failed += "items" not in body
        try:
            items = parse_items(body) if "items" in body else []
        except BadValue as error:
            raise WeekcastError(f"{place}: {error}") from None
        if not all(item.article for item in items):
            raise WeekcastError(f"{place}: it holds a whole project's views, and only pages are imported")
        yield from items
    if failed:
        _log.warning("%s: skipped %d replies that hold an error; a 404 is not a count of zero", source, failed)


def _replies(text: str, source: str) -> Iterator[tuple[str, Any]]:
    try:
        whole = orjson.loads(text)
    except orjson.JSONDecodeError:
        whole = None
    if whole is not None:
        yield from ((source, reply) for reply in (whole if isinstance(whole, list) else [whole]))
        return
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                yield f"{source}, line {number}", orjson.loads(line)
            except orjson.JSONDecodeError as error:
                raise WeekcastError(f"{source}, line {number}: the JSON is cut short or broken: {error.msg}") from None
