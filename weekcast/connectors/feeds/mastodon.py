"""One Mastodon server's public posts. Its stream cannot replay, so what was missed is read from the timeline."""

import os
import time
from typing import Any
from urllib.parse import quote

from yarl import URL

from weekcast.connectors.feeds.outlet import Outlet
from weekcast.connectors.feeds.second_looks import SecondLooks
from weekcast.connectors.feeds.streaming import Recent, Silent, frame_batches, json_object, platform_events
from weekcast.connectors.net.http import HttpClient, HttpError, public_address
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.events import Event
from weekcast.schemas.settings.feeds import MastodonFeed

PAGE_POSTS = 40
_LOOKUP_POSTS = 20
_LOOKUP_SECONDS, _MOST_LOOKUPS = 3.0, 20
"""Posts are looked up at a third of the 300 requests in five minutes that a server allows."""
_GONE, _NO_ANSWER = (404, 410), (400, 401, 403, 422)


class Mastodon:
    """`owners` is shared by all Mastodon feeds: a post reaches many servers, and has another id on each."""

    def __init__(self, settings: MastodonFeed, http: HttpClient, owners: Recent) -> None:
        self._settings, self._http, self._owners = settings, http, owners
        self._url = settings.url.rstrip("/")
        self._hashtag = (settings.hashtag or "").lstrip("#")
        self.name = settings.name or public_address(self._url).partition("://")[2]
        self.identity = f"mastodon {self._url} {self._hashtag} {settings.local}"
        token = os.environ.get(settings.token_env, "").strip() if settings.token_env else None
        if token == "":
            raise WeekcastError(f"{self.name}: the environment variable {settings.token_env} holds no token")
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.interval_seconds = 0.0 if token else settings.interval_seconds
        self._sent, self._second_looks = Recent(), SecondLooks()
        self._looked_up_at = time.monotonic()
        self._shows_posts = False
        """The server has answered a look-up with a post, so its 404 is about the post and not the address."""

    async def fetch(self, outlet: Outlet) -> None:
        stream = await self._stream_address()
        if not self._headers:
            await self._catch_up(outlet)
            return
        # The stream is opened first, so that nothing falls between the timeline's end and its start.
        async with self._http.websocket(stream, headers=self._headers) as socket:
            await self._catch_up(outlet)
            silence, last_post = self._settings.silence_seconds, time.monotonic()
            try:
                async for frames in frame_batches(socket, self._url, silence, outlet):
                    await self._pass_on(frames, outlet)
                    await self._look_again(outlet)
                    if any(frame.get("event") == "update" for frame in frames):
                        last_post = time.monotonic()
                    elif time.monotonic() - last_post > silence:
                        return  # Some servers stream nothing but deletions.
            except Silent:
                return  # A quiet hashtag is no fault. The next round reads the timeline to be sure.

    async def check(self) -> str:
        stream = await self._stream_address()
        posts = await self._page(None)
        if self._headers:
            async with self._http.websocket(stream, headers=self._headers):
                pass
        if not posts and not self._hashtag:
            raise HttpError(self._url, "the public timeline is empty: the server may have turned it off")
        return f"{len(posts)} recent posts; " + ("the stream opens" if self._headers else "polled, as it has no token")

    async def _stream_address(self) -> URL:
        """Also refuses a server that says it has turned this timeline off."""
        reply = await self._http.get(f"{self._url}/api/v2/instance", headers=self._headers, accept=(404,))
        configuration = _inside(reply.json(), "configuration") if reply.status != 404 else None
        access = _inside(configuration, "timelines_access", "hashtag_feeds" if self._hashtag else "live_feeds")
        if all(
            _inside(access, side) == "disabled" for side in (["local"] if self._settings.local else ["local", "remote"])
        ):
            raise HttpError(self._url, "the server has turned this timeline off: follow another server")
        base = str(_inside(configuration, "urls", "streaming") or self._url)
        if self._url.startswith("https:") and not base.startswith(("https:", "wss:")):
            raise HttpError(self._url, f"its stream, {public_address(base)}, would carry the token unencrypted")
        stream = ("hashtag" if self._hashtag else "public") + (":local" if self._settings.local else "")
        query = {"stream": stream} | ({"tag": self._hashtag} if self._hashtag else {})
        try:
            return (URL(base) / "api/v1/streaming").with_query(query)
        except ValueError:
            raise HttpError(base, "not a web address") from None

    async def _catch_up(self, outlet: Outlet) -> None:
        self._second_looks.unwatched_until = time.monotonic()
        await self._read_timeline(outlet)
        await self._look_again(outlet)

    async def _look_again(self, outlet: Outlet) -> None:
        """Find deletions and edits that no stream told of. A server has no list of those, so each post is asked for."""
        now = time.monotonic()
        if not (requests := min(int((now - self._looked_up_at) / _LOOKUP_SECONDS), _MOST_LOOKUPS)):
            return
        self._looked_up_at = now
        while requests > 0 and (posts := self._second_looks.due(now, _LOOKUP_POSTS)):
            query = URL(f"{self._url}/api/v1/statuses").with_query({"id[]": posts})
            reply = await self._http.get(query, headers=self._headers, accept=_GONE + _NO_ANSWER)
            listed = reply.json() if reply.status == 200 else None
            statuses = {str(_inside(one, "id")): one for one in listed} if isinstance(listed, list) else {}
            # A post that the list lacks is asked for by itself: servers before 4.3 have no such list.
            singles, gone = [post for post in posts if post not in statuses][: requests - 1 or 1], []
            for post in singles:
                address = f"{self._url}/api/v1/statuses/{quote(post, safe='')}"
                reply = await self._http.get(address, headers=self._headers, accept=_GONE + _NO_ANSWER)
                gone += [post] * (reply.status in _GONE)
                statuses |= {post: reply.json()} if reply.status == 200 else {}
            requests -= 1 + len(singles)
            standing = [statuses[post] for post in posts if _inside(statuses.get(post), "id") is not None]
            self._shows_posts |= bool(standing)
            frames = [{"event": "status.update", "payload": status} for status in standing]
            frames += [{"event": "delete", "payload": post} for post in gone if self._shows_posts]
            await self._pass_on(frames, outlet)
            self._second_looks.looked_at([*statuses, *singles], now)

    async def _read_timeline(self, outlet: Outlet) -> None:
        """Page by page from the cursor to the present. With no cursor, the newest page gives one."""
        while True:
            after = outlet.cursor.get("id")
            statuses = await self._page(after)
            await self._pass_on([{"event": "update", "payload": status} for status in reversed(statuses)], outlet)
            if after is None or outlet.cursor.get("id") == after:
                return

    async def _page(self, after: str | None) -> list[Any]:
        timeline = f"tag/{quote(self._hashtag, safe='')}" if self._hashtag else "public"
        query: dict[str, str | int] = {"limit": PAGE_POSTS}
        query |= ({"local": "true"} if self._settings.local else {}) | ({"min_id": after} if after else {})
        reply = await self._http.get(f"{self._url}/api/v1/timelines/{timeline}", query, headers=self._headers)
        if not isinstance(statuses := reply.json(), list):
            raise HttpError(reply.url, "the reply is not a Mastodon timeline")
        return statuses

    async def _pass_on(self, frames: list[dict[str, Any]], outlet: Outlet) -> None:
        events: list[Event] = []
        newest = outlet.cursor.get("id", "")
        for frame in frames:
            if frame.get("event") == "delete":
                events += platform_events(frame, self.name, outlet)
                self._second_looks.drop(str(frame.get("payload")))
            elif frame.get("event") in ("update", "status.update"):
                payload = frame.get("payload")
                status = payload if type(payload) is dict else json_object(payload, outlet)
                if "id" in status:
                    newest = max(newest, str(status["id"]), key=lambda id: (len(id), id))
                    if self._is_wanted(status):
                        self._second_looks.add(str(status["id"]), time.monotonic())
                        events += platform_events({"event": frame["event"], "payload": status}, self.name, outlet)
        await outlet.send(events, {"id": newest} if newest else {})

    def _is_wanted(self, status: dict[str, Any]) -> bool:
        if _inside(status, "account", "bot") is True and not self._settings.bots:
            return False
        if _inside(status, "account", "noindex") is True:
            return False
        if _inside(status, "account", "indexable") is False and not self._settings.unsearchable:
            return False
        id = str(status["id"])
        is_ours = self._owners.first(hash(str(status.get("uri") or id)), id) == id
        return is_ours and self._sent.is_new(hash((id, str(status.get("edited_at")))))


def _inside(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
