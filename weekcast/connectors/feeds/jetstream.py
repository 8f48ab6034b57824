"""Bluesky's posts, from Jetstream in either protocol.

The cursor holds a sequence number and a time. The number resumes exactly, but only on the server that gave it. Any
server takes a time, but may start at the beginning of its current segment, up to an hour before it.
"""

import logging
import time
from typing import Any

import msgspec
from aiohttp import ClientWebSocketResponse
from xxhash import xxh3_64_hexdigest
from yarl import URL

from weekcast.connectors.feeds.outlet import Outlet
from weekcast.connectors.feeds.streaming import Recent, frame_batches, platform_events
from weekcast.connectors.net.http import HttpClient, HttpError, Unavailable, public_address
from weekcast.schemas import limits
from weekcast.schemas.errors import BadValue
from weekcast.schemas.events import DeleteAccount, Event, Post
from weekcast.schemas.platforms.bluesky import POSTS
from weekcast.schemas.settings.feeds import BlueskyFeed
from weekcast.schemas.times import HOUR_SECONDS, format_time, parse_time

REWIND_SECONDS = 120.0
"""How far before its time a cursor resumes, at least. Servers see an event at different times, and reorder some."""
_LONGEST_REWIND_SECONDS = float(HOUR_SECONDS)
_LOOKBACK_SECONDS = 36 * HOUR_SECONDS
_log = logging.getLogger(__name__)


class _Cursor(msgspec.Struct):
    time: float = 0.0
    """The latest at which a server saw an event that has been delivered."""
    rewind_seconds: float = REWIND_SECONDS
    server: str = ""
    """A hash of the address that gave `seq`. The address itself may hold a password."""
    seq: int | None = None


class Jetstream:
    interval_seconds = 0.0

    def __init__(self, settings: BlueskyFeed, http: HttpClient) -> None:
        self.name, self.identity = settings.name, "jetstream"
        self._settings, self._http = settings, http
        self._languages = {language.lower() for language in settings.languages}
        self._server: int | None = None
        self._newest = 0.0
        """The latest time among the frames of the present connection."""
        self._sent = Recent()

    async def fetch(self, outlet: Outlet) -> None:
        cursor, urls = msgspec.convert(outlet.cursor, _Cursor), self._settings.urls
        if self._server is None:
            self._server = next((at for at, url in enumerate(urls) if _hashed(url) == cursor.server), 0)
        url = urls[self._server % len(urls)]
        if cursor.time and time.time() - cursor.time > _LOOKBACK_SECONDS:
            _log.warning(
                "%s: servers keep about 36 hours, so posts after %s may be lost", self.name, format_time(cursor.time)
            )
        before = outlet.cursor
        try:
            seq = cursor.seq if cursor.server == _hashed(url) else None
            if seq is not None:
                await self._resume_by_number(url, seq, outlet)
            start = round((cursor.time - cursor.rewind_seconds) * 1e6) if cursor.time else None
            async with self._http.websocket(_subscription(url, start)) as socket:
                await self._read(socket, url, outlet)
        except HttpError:
            if outlet.cursor == before:  # A server that brought something is tried again, since it resumes exactly.
                self._server += 1
            raise

    async def _resume_by_number(self, url: str, seq: int, outlet: Outlet) -> None:
        """This returns only if the server does not know the number: it is too old, or the server has started anew."""
        try:
            async with self._http.websocket(_subscription(url, seq)) as socket:
                await self._read(socket, url, outlet, seq)
        except HttpError as error:
            if error.status != 400:
                raise

    async def _read(self, socket: ClientWebSocketResponse, url: str, outlet: Outlet, seq: int | None = None) -> None:
        self._newest = 0.0
        async for frames in frame_batches(socket, url, self._settings.silence_seconds, outlet):
            # Given a number that it has not reached, a server skips to the present without a word.
            if seq and any((number := _number(_body(frame))) is not None and number < seq for frame in frames):
                return
            await self._pass_on(frames, url, outlet)

    async def check(self) -> str:
        url = self._settings.urls[0]
        async with self._http.websocket(_subscription(url, None)) as socket:
            try:
                message = await socket.receive(timeout=min(self._settings.silence_seconds, 10))
            except TimeoutError:
                raise Unavailable(url, "the connection opens but is silent") from None
        if not isinstance(message.data, str):
            raise Unavailable(url, "the connection closes at once")
        return f"{public_address(url)} is sending"

    async def _pass_on(self, frames: list[dict[str, Any]], url: str, outlet: Outlet) -> None:
        events: list[Event] = []
        cursor, now, failure = msgspec.convert(outlet.cursor, _Cursor), time.time(), None
        server = _hashed(url)
        for frame in frames:
            body = _body(frame)
            if frame.get("$type") == "error":
                failure = str(frame.get("error"))[:100]
            elif body.get("name") == "OutdatedCursor":
                _log.warning(
                    "%s: the server no longer has the posts just after %s", self.name, format_time(cursor.time)
                )
            # A time in the future would make the next connection skip to the live tip.
            if seen := min(_witnessed(body), now):
                cursor.server, cursor.seq = server, _number(body)
                self._note_time(seen, cursor)
            for event in platform_events(frame, self.name, outlet):
                if self._is_wanted(event) and self._sent.is_new(_change(event, body)):
                    events.append(event)
        if cursor.time:
            await outlet.send(events, msgspec.to_builtins(cursor))
        if failure:
            raise Unavailable(url, f"the server ended the stream: {failure}")

    def _note_time(self, seen: float, cursor: _Cursor) -> None:
        """Move the cursor on, and lengthen its rewind if events come too far out of order for it."""
        self._newest, cursor.time = max(self._newest, seen), max(cursor.time, seen)
        late_seconds = self._newest - seen
        if late_seconds > cursor.rewind_seconds < _LONGEST_REWIND_SECONDS:
            cursor.rewind_seconds = min(2 * late_seconds, _LONGEST_REWIND_SECONDS)
            _log.warning(
                "%s: an event came %.0f s out of order, so an earlier change of connection may have lost posts; "
                "the next will go back %.0f s",
                self.name,
                late_seconds,
                cursor.rewind_seconds,
            )

    def _is_wanted(self, event: Event) -> bool:
        if not self._languages or not isinstance(event, Post):
            return True
        return (event.lang or "").lower().partition("-")[0] in self._languages


def _subscription(url: str, start: int | None) -> URL:
    """`start` is a sequence number or Unix microseconds. The server tells them apart by size."""
    is_second = "/xrpc/" in url
    query: dict[str, str | int | list[str]] = (
        {"collections": POSTS, "kinds": ["commit", "account"]} if is_second else {"wantedCollections": POSTS}
    )
    query["maxMessageSizeBytes"] = limits.RECORD_BYTES
    if start:
        query["cursor"] = start
    try:
        return URL(url).update_query(query)
    except ValueError:
        raise HttpError(url, "not a web address") from None


def _hashed(url: str) -> str:
    return xxh3_64_hexdigest(url.encode())


def _body(frame: dict[str, Any]) -> dict[str, Any]:
    return frame["payload"] if type(frame.get("payload")) is dict else frame


def _number(body: dict[str, Any]) -> int | None:
    """The event's sequence number. The old server of protocol 1 gives none."""
    number = body.get("seq", body.get("cursor"))
    return number if type(number) is int and 0 < number < 10**15 else None


def _witnessed(body: dict[str, Any]) -> float:
    """When the server saw the event, or 0 for a notice."""
    try:
        return body["time_us"] / 1e6 if type(body.get("time_us")) is int else parse_time(body.get("time"))
    except BadValue:
        return 0.0


def _change(event: Any, body: dict[str, Any]) -> int:
    """The same for one change to a post, whichever server tells of it and when."""
    commit = body["commit"] if type(body.get("commit")) is dict else body
    if isinstance(event, DeleteAccount):
        return hash((event.author, str(body.get("account"))))
    return hash((event.id, str(commit.get("operation")), str(commit.get("rev"))))
