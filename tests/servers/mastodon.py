"""A Mastodon server: its instance description, its timelines, and a stream that needs a token and cannot replay.

mastodon = Mastodon([status(1)], token="secret")
with mastodon.serve() as url:
    ...  # append to mastodon.frames to stream, and to mastodon.statuses for the timeline
"""

import json
from contextlib import contextmanager

from aiohttp import web

from tests.servers.sockets import serve_routes, stay_open


def status(number, uri=None, bot=False, **more):
    account = {"acct": f"user{number}", "url": f"https://example.org/@user{number}", "bot": bot}
    return {
        "id": str(number),
        "uri": uri or f"https://example.org/statuses/{number}",
        "created_at": "2024-01-16T10:00:00Z",
        "content": f"<p>post {number} &amp; more</p>",
        "account": account,
    } | more


def frame(event, payload):
    return {"stream": ["public"], "event": event, "payload": payload if event == "delete" else json.dumps(payload)}


class Mastodon:
    def __init__(self, statuses=(), frames=(), token="secret", access="public", lookups=("many", "one")):
        self.lookups = lookups
        self.statuses, self.frames, self.token, self.access = list(statuses), list(frames), token, access
        self.requests = []

    @contextmanager
    def serve(self):
        routes = {
            "/api/v2/instance": self._instance,
            "/api/v1/timelines/{timeline:.+}": self._timeline,
            "/elsewhere/api/v1/streaming": self._stream,
        }
        routes |= {"/api/v1/statuses": self._many} if "many" in self.lookups else {}
        routes |= {"/api/v1/statuses/{id}": self._one} if "one" in self.lookups else {}
        with serve_routes(routes) as address:
            yield f"http://{address}"

    async def _instance(self, request):
        access = {"live_feeds": {"local": self.access, "remote": self.access}}
        urls = {"streaming": f"ws://{request.host}/elsewhere"}
        return web.json_response({"configuration": {"urls": urls, "timelines_access": access}})

    async def _timeline(self, request):
        self.requests.append(request.path_qs)
        limit, after = min(int(request.query.get("limit", 20)), 40), request.query.get("min_id")
        page = [s for s in self.statuses if int(s["id"]) > int(after)][:limit] if after else self.statuses[-limit:]
        return web.json_response(page[::-1])

    async def _many(self, request):
        self.requests.append(request.path_qs)
        wanted = request.query.getall("id[]")
        return web.json_response([s for s in self.statuses if s["id"] in wanted], status=422 if wanted[20:] else 200)

    async def _one(self, request):
        found = [s for s in self.statuses if s["id"] == request.match_info["id"]]
        return web.json_response(found[0]) if found else web.json_response({"error": "Record not found"}, status=404)

    async def _stream(self, request):
        self.requests.append(request.path_qs)
        if request.headers.get("Authorization") != f"Bearer {self.token}":
            return web.Response(status=401)
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        while await stay_open(socket):
            while self.frames:
                await socket.send_json(self.frames.pop(0))
        return socket
