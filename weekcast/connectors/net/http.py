"""A polite HTTP client: it names itself, paces its requests, backs off, honours `Retry-After` and limits replies."""

import asyncio
import logging
import re
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from importlib.metadata import version
from types import TracebackType
from typing import Any, Self
from urllib.request import getproxies, proxy_bypass

import aiohttp
import orjson
from yarl import URL

from weekcast.connectors.net.backoff import LONGEST_WAIT_SECONDS, Backoff
from weekcast.schemas.errors import BadValue, WeekcastError
from weekcast.schemas.times import parse_time

REPLY_BYTES = 50_000_000
"""The most that a reply may hold once decompressed, unless the caller allows more."""

_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
_TRANSIENT = frozenset({408, 425, 429, 500, 502, 503, 504})
_log = logging.getLogger(__name__)


class HttpError(WeekcastError):
    """A request failed. The message leaves out the query and password, which may be secret."""

    def __init__(self, url: str | URL, problem: str, status: int | None = None, wait_seconds: float = 0.0) -> None:
        super().__init__(f"{public_address(url)}: {problem}")
        self.problem, self.status = problem, status
        self.wait_seconds = wait_seconds
        """How long the service asked to be left alone."""


class Unavailable(HttpError):
    """A failure that may pass: no connection, no answer, too many requests or a fault in the server."""


@dataclass(frozen=True)
class Reply:
    url: URL
    status: int
    headers: Mapping[str, str]
    body: bytes

    def conditions(self) -> dict[str, str]:
        """The headers with which a later request gets status 304 if nothing has changed."""
        return {header: self.headers[name] for name, header in _VALIDATORS.items() if name in self.headers}

    def json(self) -> Any:
        try:
            return orjson.loads(self.body)
        except orjson.JSONDecodeError:
            raise HttpError(self.url, f"the reply is not JSON: {self.body[:80]!r}") from None


class HttpClient:
    """Use it with `async with`. `contact` is the operator's mail or web address, which Wikimedia requires.

    `per_minute` paces the requests, and `at_once` limits how many are under way; 0 is no limit.
    """

    def __init__(
        self,
        contact: str | None = None,
        *,
        per_minute: float | None = None,
        at_once: int = 0,
        attempts: int = 5,
        timeout_seconds: float = 60.0,
        retry_seconds: float = 1.0,
    ) -> None:
        who = f" ({' '.join(contact.split())})" if contact else ""
        self._agent = f"weekcast/{version('weekcast')}{who} aiohttp/{aiohttp.__version__}"
        self._interval_seconds = 60 / per_minute if per_minute else 0.0
        self._at_once = at_once
        self._attempts = attempts
        self._timeout_seconds = timeout_seconds
        self._retry_seconds = retry_seconds
        self._next_turn = 0.0
        self._not_before: dict[str, float] = {}

    async def __aenter__(self) -> Self:
        # The total ends a reply that trickles for ever, and leaves time for a large download.
        wait = self._timeout_seconds
        timeout = aiohttp.ClientTimeout(total=60 * wait, sock_connect=wait, sock_read=wait)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=self._at_once),
            headers={"User-Agent": self._agent},
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=timeout,
        )
        return self

    async def __aexit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        await self._session.close()

    async def get(
        self,
        url: str | URL,
        params: Mapping[str, str | int] | None = None,
        *,
        headers: Mapping[str, str] | None = None,
        accept: tuple[int, ...] = (),
        most_bytes: int = REPLY_BYTES,
    ) -> Reply:
        """The whole reply, after as many attempts as it takes. A status of 400 or more raises unless in `accept`."""
        backoff = Backoff(self._retry_seconds)
        while True:
            try:
                async with (
                    self._guarded(url),
                    self._session.get(url, params=params, headers=headers, proxy=_proxy(url)) as response,
                ):
                    return await self._read(response, accept, most_bytes)
            except Unavailable as error:
                if backoff.failures + 1 >= self._attempts or error.wait_seconds > LONGEST_WAIT_SECONDS:
                    raise
                pause = backoff.next_seconds(error.wait_seconds)
                _log.warning("%s; trying again in %.0f s", error, pause)
                await asyncio.sleep(pause)

    async def post(self, url: str | URL, body: bytes, headers: Mapping[str, str]) -> None:
        """One attempt, which raises unless the status is 2xx. A redirect is not followed: it would drop the body."""
        async with (
            self._guarded(url),
            asyncio.timeout(self._timeout_seconds),
            self._session.post(url, data=body, headers=headers, allow_redirects=False, proxy=_proxy(url)) as response,
        ):
            if response.status // 100 != 2:
                raise _refusal(url, response.status, response.headers, "")

    @asynccontextmanager
    async def websocket(
        self, url: str | URL, *, headers: Mapping[str, str] | None = None
    ) -> AsyncIterator[aiohttp.ClientWebSocketResponse]:
        """One connection, with no retry: only the caller knows where to resume."""
        async with self._guarded(url), asyncio.timeout(self._timeout_seconds):
            socket = await self._session.ws_connect(
                url, headers=headers, timeout=aiohttp.ClientWSTimeout(ws_close=1.0), proxy=_proxy(url)
            )
        async with socket:
            yield socket

    @asynccontextmanager
    async def _guarded(self, url: str | URL) -> AsyncIterator[None]:
        """Wait for this request's turn, and turn the library's errors into ours."""
        now = time.monotonic()
        turn = max(now, self._next_turn, self._not_before.get(_host(url), 0.0))
        if self._interval_seconds:
            self._next_turn = turn + self._interval_seconds
        await asyncio.sleep(turn - now)
        try:
            yield
        except (aiohttp.InvalidURL, aiohttp.NonHttpUrlClientError):
            raise HttpError(url, "not a web address") from None
        except aiohttp.TooManyRedirects:
            raise HttpError(url, "too many redirects") from None
        except aiohttp.WSServerHandshakeError as error:
            raise _refusal(url, error.status, error.headers or {}, "no WebSocket was opened") from None
        except TimeoutError:
            raise Unavailable(url, "no answer in time") from None
        except aiohttp.ClientResponseError as error:
            raise Unavailable(url, f"a broken reply: {error.message}") from None
        except aiohttp.ClientError as error:
            raise Unavailable(url, re.sub(r"\?\S+", "", str(error)) or type(error).__name__) from None

    async def _read(self, response: aiohttp.ClientResponse, accept: tuple[int, ...], most_bytes: int) -> Reply:
        # Other requests to this service wait too, also after a reply that succeeded.
        if wait := min(_asked_wait_seconds(response.headers), LONGEST_WAIT_SECONDS):
            host = _host(response.url)
            self._not_before[host] = max(self._not_before.get(host, 0.0), time.monotonic() + wait)
        if response.status >= 400 and response.status not in accept:
            reason = " ".join((await response.content.read(200)).decode(errors="replace").split())
            raise _refusal(response.url, response.status, response.headers, reason)
        body = bytearray()
        async for block in response.content.iter_chunked(1 << 16):
            body += block
            if len(body) > most_bytes:
                raise HttpError(response.url, f"the reply is over the limit of {most_bytes:,} bytes")
        return Reply(response.url, response.status, response.headers, bytes(body))


def public_address(url: str | URL) -> str:
    """The address without what may be secret.

    >>> public_address("https://me:secret@example.org/feed?key=secret")
    'https://example.org/feed'
    """
    scheme, slashes, rest = str(url).partition("?")[0].rpartition("://")
    host, slash, path = rest.partition("/")
    return scheme + slashes + host.rpartition("@")[2] + slash + path


def _host(url: str | URL) -> str:
    return public_address(url).partition("://")[2].partition("/")[0]


def _proxy(url: str | URL) -> str | None:
    """By the usual variables. aiohttp's `trust_env` would also send logins from ~/.netrc, and pass over WebSockets."""
    scheme, proxies = str(url).partition("://")[0].lower(), getproxies()
    proxy = proxies.get(scheme) or proxies.get(scheme.replace("ws", "http"))
    return proxy if proxy and not proxy_bypass(_host(url)) else None


def _refusal(url: str | URL, status: int, headers: Mapping[str, str], reason: str) -> HttpError:
    kind = Unavailable if status in _TRANSIENT else HttpError
    return kind(url, f"HTTP {status}" + (f": {reason}" if reason else ""), status, _asked_wait_seconds(headers))


def _asked_wait_seconds(headers: Mapping[str, str]) -> float:
    """From `Retry-After`, in seconds or as a date, or from Mastodon's headers once its allowance is spent."""
    asked = headers.get("Retry-After", "").strip()
    if asked.isdecimal():
        return float(asked)
    if moment := parsedate_tz(asked):
        return max(mktime_tz(moment) - time.time(), 0.0)
    if headers.get("X-RateLimit-Remaining") == "0":
        try:
            return max(parse_time(headers.get("X-RateLimit-Reset")) - time.time(), 0.0)
        except BadValue:
            pass
    return 0.0
