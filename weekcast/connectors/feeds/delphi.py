"""CDC's ILINet figures with every revision, from version 5 of Delphi's Epidata API."""

import asyncio
import csv
import io
import os
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

import xxhash

from weekcast.connectors.feeds.outlet import Outlet
from weekcast.connectors.net.http import HttpClient, HttpError, Reply
from weekcast.connectors.tables import OtherCalendar
from weekcast.schemas import limits
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.events import Official
from weekcast.schemas.regions import normal_region
from weekcast.schemas.settings.feeds import DelphiFeed
from weekcast.schemas.times import DAY_SECONDS, format_time, parse_time
from weekcast.schemas.weeks import Calendar

_SCALES = {"nation": r"US", "hhs": r"hhs|Region ([1-9]|10)", "state": r"states|US-[A-Z]{2}|New York City"}
_EVERY = {"hhs": "hhs", "state": "states"}
_NEW_YORK = {"ny_minus_nyc": "US-NY", "nyc": "New York City", "ny": None}
"""As in CDC's own files, the state is without the city. Delphi's `ny` is its own sum of the two."""
_COLUMNS = frozenset({"report_time", "geo_value", "reference_time", "value"})


class Delphi:
    """The cursor holds each geographic scale's newest issue time, and a hash of the reply that brought it."""

    def __init__(self, settings: DelphiFeed, http: HttpClient, calendar: Calendar) -> None:
        if calendar is not Calendar.MMWR:
            raise OtherCalendar("Delphi Epidata", Calendar.MMWR)
        self._settings, self._http = settings, http
        self._regions = {normal_region(region).lower() for region in settings.regions}
        self._scales = sorted({_scale(region) for region in settings.regions})
        self.name, self.interval_seconds = "delphi", settings.interval_seconds
        self.identity = f"delphi {settings.target} {sorted(self._regions)}"
        key = os.environ.get(settings.key_env, "").strip()
        self._headers = {"token": key} if key else {}

    async def fetch(self, outlet: Outlet) -> None:
        figures: list[Official] = []
        cursor = dict(outlet.cursor)
        for scale in self._scales:
            known = cursor.get(scale, {})
            # The newest day is asked for again: its release may have been half loaded.
            since = {"report_time_query": f">{format_time(known['time'] - DAY_SECONDS)[:10]}"} if known else {}
            reply = await self._get("archive", scale, since)
            digest = xxhash.xxh3_64_hexdigest(reply.body)
            if digest != known.get("hash") and (found := await asyncio.to_thread(self._figures, reply, scale, outlet)):
                cursor[scale] = {"time": max(figure.issued or 0 for figure in found), "hash": digest}
                figures += _changes(found)
        await outlet.send(sorted(figures, key=_by_issue), cursor)

    async def check(self) -> str:
        reply = await self._get("snapshot", self._scales[0], {"limit": 1})
        if not any(_rows(reply)):
            raise HttpError(reply.url, "it has no ILINet figures")
        return "it serves ILINet " + ("with a key" if self._headers else "without a key")

    async def _get(self, endpoint: str, scale: str, more: dict[str, Any]) -> Reply:
        query = {"source": "fluview_ilinet", "signal": "ili" if scale == "state" else "wili", "geo_type": scale}
        url = f"{self._settings.url.rstrip('/')}/{endpoint}/"
        return await self._http.get(url, query | more, headers=self._headers, most_bytes=limits.FILE_BYTES)

    def _figures(self, reply: Reply, scale: str, outlet: Outlet) -> list[Official]:
        figures = []
        for row in _rows(reply):
            region = _region(scale, row["geo_value"].lower())
            is_wanted = region and not self._regions.isdisjoint((region.lower(), _EVERY.get(scale)))
            if not region or not is_wanted or row.get("age_group", "all") not in ("all", ""):
                continue
            try:
                value = None if row["value"].lower() in ("", "na", "nan", "null") else float(row["value"])
                week, issued = _week(row["reference_time"]), _time(row["report_time"])
            except ValueError as error:
                outlet.skip(error)
                continue
            figures.append(
                Official(self._settings.target, region, week, value, issued, Calendar.MMWR, missing=value is None)
            )
        return figures


def _rows(reply: Reply) -> Iterator[dict[str, str]]:
    rows = csv.DictReader(io.TextIOWrapper(io.BytesIO(reply.body), "utf-8-sig", "replace", newline=""))
    try:
        if rows.fieldnames and not _COLUMNS.issubset(rows.fieldnames):
            raise HttpError(reply.url, f"the reply is not a table of figures: {reply.body[:80]!r}")
        for row in rows:
            if None in row.values():
                raise HttpError(reply.url, f"the reply is cut short at line {rows.line_num}")
            yield row
    except csv.Error as error:
        raise HttpError(reply.url, f"the reply is not CSV: {error}") from None


def _changes(figures: list[Official]) -> Iterator[Official]:
    """Without the issues that repeat the one before."""
    latest: dict[tuple[str, str], float | None] = {}
    for figure in sorted(figures, key=_by_issue):
        if (key := (figure.region, figure.week)) not in latest or latest[key] != figure.value:
            latest[key] = figure.value
            yield figure


def _by_issue(figure: Official) -> tuple[float, str]:
    return figure.issued or 0, figure.week


def _scale(region: str) -> str:
    for scale, pattern in _SCALES.items():
        if re.fullmatch(pattern, region.strip(), re.IGNORECASE):
            return scale
    raise WeekcastError(f"Delphi has no region {region!r}: use US, a code like US-CA, Region 3, states or hhs")


def _region(scale: str, code: str) -> str | None:
    if scale == "state":
        return _NEW_YORK.get(code, f"US-{code.upper()}")
    return "US" if scale == "nation" else f"Region {code.removeprefix('hhs')}"


_time = cache(parse_time)


@cache
def _week(saturday: str) -> str:
    return Calendar.MMWR.label(Calendar.MMWR.week_of(parse_time(saturday)))
