"""Jetstream in both protocols, with its inclusive cursor and its ways of failing.

jetstream = Jetstream([commit(1, time.time(), "I have a fever")], faults=[("close", 1)])
with jetstream.serve() as urls:
    ...  # follow urls.v1 or urls.v2; append to jetstream.commits to send more
"""

import json
from contextlib import contextmanager
from datetime import UTC, datetime
from types import SimpleNamespace

from aiohttp import web

from tests.servers.sockets import serve_routes, stay_open

POSTS = "app.bsky.feed.post"
_NSID = "network.bsky.jetstream.subscribeEvents"


def commit(number, seconds, text="hello", author=None, operation="create", lang="en", created=None):
    change = {"rev": f"{operation}{number}", "operation": operation, "collection": POSTS, "rkey": f"r{number}"}
    if operation != "delete":
        change["record"] = {"$type": POSTS, "text": text, "langs": [lang], "createdAt": _iso(created or seconds)}
    return {"did": author or f"did:plc:{number}", "time_us": round(seconds * 1e6), "kind": "commit", "commit": change}


class Jetstream:
    """A connection with no cursor gets every commit, as if they were happening then.

    Each of `faults` spoils one connection: ("refuse", status), or after so many commits ("close", n), ("stall", n),
    ("error", n) or ("garbage", n). A cursor before `floor_us` is moved forward, or refused if it is a sequence
    number. With `one_segment`, any time cursor starts at the first commit.
    """

    def __init__(self, commits=(), faults=(), floor_us=0, one_segment=False):
        self.commits, self.faults, self.floor_us = list(commits), list(faults), floor_us
        self.queries, self.one_segment, self.first_seq = [], one_segment, 1

    @contextmanager
    def serve(self):
        with serve_routes({"/subscribe": self._subscribe, f"/xrpc/{_NSID}": self._subscribe}) as address:
            yield SimpleNamespace(v1=f"ws://{address}/subscribe", v2=f"ws://{address}/xrpc/{_NSID}")

    async def _subscribe(self, request):
        is_v2, query = "xrpc" in request.path, dict(request.query)
        self.queries.append(query)
        fault, after = self.faults.pop(0) if self.faults else (None, None)
        cursor = int(query.get("cursor", 0))
        if query.get("collections" if is_v2 else "wantedCollections") != POSTS:
            return web.Response(status=400, text="InvalidRequest")
        position = sent = 0
        if 0 < cursor < 10**15:
            position, cursor = min(cursor - self.first_seq, len(self.commits) - 1), 0
            if not is_v2 or position < 0 or self.commits[position]["time_us"] < self.floor_us:
                return web.Response(status=400, text="CursorTooOld")
        cursor *= not self.one_segment
        if fault == "refuse":
            return web.Response(status=after, headers={"Retry-After": "0"})
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        if is_v2 and 0 < cursor < self.floor_us:
            await socket.send_json(_message("info", name="OutdatedCursor"))
        while True:
            if sent == after and fault in ("close", "error"):
                if fault == "error":
                    await socket.send_json({"$type": "error", "error": "ConsumerTooSlow"})
                await socket.close()
                return socket
            if sent == after and fault == "garbage":
                await socket.send_str('{"did": "cut')
                fault = None
            if sent == after and fault == "stall":
                await socket.ping()
            elif position < len(self.commits):
                event, position = self.commits[position], position + 1
                if event["time_us"] >= max(cursor, self.floor_us):
                    await socket.send_str(json.dumps(_as_v2(event, self.first_seq + position - 1) if is_v2 else event))
                    sent += 1
                continue
            if not await stay_open(socket):
                return socket


def _as_v2(event, seq):
    return _message("commit", seq=seq, did=event["did"], time=_iso(event["time_us"] / 1e6), **event["commit"])


def _message(kind, **payload):
    return {"$type": "message", "payload": {"$type": f"{_NSID}#{kind}", **payload}}


def _iso(seconds):
    return datetime.fromtimestamp(seconds, UTC).isoformat()
