"""Bluesky's posts, from Jetstream in either protocol.

The cursor is a time. Both protocols and every server take one, while a sequence number means nothing elsewhere.
"""

import logging
import time
from typing import Any

from yarl import URL

from weekcast.connectors.feeds.outlet import Outlet
from weekcast.connectors.feeds.streaming import Recent, frame_batches, platform_events
from weekcast.connectors.net.http import HttpClient, HttpError, Unavailable, public_address
from weekcast.schemas import limits
from weekcast.schemas.errors import BadValue
from weekcast.schemas.events import Event, Post
from weekcast.schemas.platforms.bluesky import POSTS
from weekcast.schemas.settings.feeds import BlueskyFeed
from weekcast.schemas.times import HOUR_SECONDS, format_time, parse_time

REWIND_SECONDS = 10
"""Servers see an event at slightly different times, and the old one reorders some."""
_LOOKBACK_SECONDS = 36 * HOUR_SECONDS
_log = logging.getLogger(__name__)


class Jetstream:
    interval_seconds = 0.0

    def __init__(self, settings: BlueskyFeed, http: HttpClient) -> None:
        self.name, self.identity = settings.name, "jetstream"
        self._settings, self._http = settings, http
        self._languages = {language.lower() for language in settings.languages}
        self._server = 0
        self._sent = Recent()

    async def fetch(self, outlet: Outlet) -> None:
        url = self._settings.urls[self._server % len(self._settings.urls)]
        reached = outlet.cursor.get("time")
        if reached and time.time() - reached > _LOOKBACK_SECONDS:
            _log.warning(
                "%s: servers keep about 36 hours, so posts after %s may be lost", self.name, format_time(reached)
            )
        try:
            async with self._http.websocket(_subscription(url, reached)) as socket:
                async for frames in frame_batches(socket, url, self._settings.silence_seconds, outlet):
                    await self._pass_on(frames, url, outlet)
        except HttpError:
            self._server += 1
            raise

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
        reached, now, failure = outlet.cursor.get("time", 0.0), time.time(), None
        for frame in frames:
            body = frame["payload"] if type(frame.get("payload")) is dict else frame
            if frame.get("$type") == "error":
                failure = str(frame.get("error"))[:100]
            elif body.get("name") == "OutdatedCursor":
                _log.warning("%s: the server no longer has the posts just after %s", self.name, format_time(reached))
            # A time in the future would make the next connection skip to the live tip.
            reached = max(reached, min(_witnessed(body), now))
            for event in platform_events(frame, self.name, outlet):
                if self._is_wanted(event) and self._sent.is_new(_change(event, body)):
                    events.append(event)
        if reached:
            await outlet.send(events, {"time": reached})
        if failure:
            raise Unavailable(url, f"the server ended the stream: {failure}")

    def _is_wanted(self, event: Event) -> bool:
        if not self._languages or not isinstance(event, Post):
            return True
        return (event.lang or "").lower().partition("-")[0] in self._languages


def _subscription(url: str, reached: float | None) -> URL:
    is_second = "/xrpc/" in url
    query: dict[str, str | int] = (
        {"collections": POSTS, "kinds": "commit"} if is_second else {"wantedCollections": POSTS}
    )
    query["maxMessageSizeBytes"] = limits.RECORD_BYTES
    if reached:
        query["cursor"] = round((reached - REWIND_SECONDS) * 1e6)
    try:
        return URL(url).update_query(query)
    except ValueError:
        raise HttpError(url, "not a web address") from None


def _witnessed(body: dict[str, Any]) -> float:
    """When the server saw the event, or 0 for a notice."""
    try:
        return body["time_us"] / 1e6 if type(body.get("time_us")) is int else parse_time(body.get("time"))
    except BadValue:
        return 0.0


def _change(event: Any, body: dict[str, Any]) -> int:
    """The same for one change to a post, whichever server tells of it and when."""
    commit = body["commit"] if type(body.get("commit")) is dict else body
    return hash((event.id, str(commit.get("operation")), str(commit.get("rev"))))
