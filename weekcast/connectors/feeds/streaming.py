"""What the feeds of posts share: frames in batches, a watch for silence, and a memory of what has been sent."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import AsyncIterator, Hashable
from typing import Any

import orjson
from aiohttp import ClientWebSocketResponse, WSMsgType

from weekcast.connectors.feeds.outlet import BATCH_EVENTS, Outlet
from weekcast.connectors.net.http import Unavailable
from weekcast.schemas import limits
from weekcast.schemas.codec import to_events
from weekcast.schemas.errors import BadValue
from weekcast.schemas.events import Event, Post
from weekcast.schemas.weeks import Calendar

_BATCH_SECONDS = 0.5
_BATCH_BYTES = 10 * limits.RECORD_BYTES


class Silent(Unavailable):
    """The connection is open and brings nothing."""


class Recent:
    """The first value seen for each of the latest keys."""

    def __init__(self, size: int = 100_000) -> None:
        self._size = size
        self._values: OrderedDict[Hashable, object] = OrderedDict()

    def first(self, key: Hashable, value: object) -> object:
        first = self._values.setdefault(key, value)
        if len(self._values) > self._size:
            self._values.popitem(last=False)
        return first

    def is_new(self, key: Hashable) -> bool:
        marker = object()
        return self.first(key, marker) is marker


async def frame_batches(
    socket: ClientWebSocketResponse, url: str, silence_seconds: float, outlet: Outlet
) -> AsyncIterator[list[dict[str, Any]]]:
    """The JSON objects that arrive, until the connection closes or goes silent. Pings are not a sign of life."""
    while True:
        frames: list[str | bytes] = []
        size, closed = 0, False
        try:
            async with asyncio.timeout(silence_seconds) as deadline:
                while len(frames) < BATCH_EVENTS and size < _BATCH_BYTES:
                    message = await socket.receive()
                    if closed := message.type not in (WSMsgType.TEXT, WSMsgType.BINARY):
                        break
                    if not frames:
                        deadline.reschedule(asyncio.get_running_loop().time() + min(_BATCH_SECONDS, silence_seconds))
                    frames.append(message.data)
                    size += len(message.data)
        except TimeoutError:
            if not frames:
                raise Silent(url, f"the connection was silent for {silence_seconds:g} s") from None
        if frames:
            yield [fields for frame in frames if (fields := json_object(frame, outlet))]
        if closed:
            raise Unavailable(url, "the connection was closed")


def json_object(text: Any, outlet: Outlet) -> dict[str, Any]:
    """Empty if the text is anything else."""
    try:
        if len(text) <= limits.RECORD_BYTES and type(fields := orjson.loads(text)) is dict:
            return fields
    except (orjson.JSONDecodeError, TypeError):
        pass
    outlet.skip(f"not a JSON object of at most {limits.RECORD_BYTES:,} bytes")
    return {}


def platform_events(fields: dict[str, Any], feed: str, outlet: Outlet) -> list[Event]:
    """The posts and deletions in a platform's object."""
    try:
        events = to_events(fields, Calendar.ISO, time.time()) if "type" not in fields else []
    except BadValue as error:
        outlet.skip(error)
        return []
    for event in events:
        if isinstance(event, Post):
            event.feed = feed
    return events
