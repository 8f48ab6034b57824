"""An HTTP endpoint that takes each alert as JSON."""

import hashlib
import re
from collections.abc import Mapping, Sequence

from yarl import URL

from weekcast.connectors.delivery.channel import Channel, NotDelivered, address, from_environment
from weekcast.connectors.net.http import HttpClient, HttpError
from weekcast.schemas.codec import encode
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.outputs import Alert
from weekcast.schemas.settings.delivery import Webhook


class Endpoint:
    """An address that JSON is posted to. `path` is added to it unless it ends so."""

    def __init__(self, settings: Webhook, http: HttpClient, path: str = "") -> None:
        self._http, self._headers = http, {"Content-Type": "application/json"}
        try:
            url = URL(address(settings))
        except ValueError:
            url = URL()
        if url.scheme not in ("http", "https") or not url.host:
            raise WeekcastError("its address is not a web address that starts with http:// or https://")
        self._url = url.with_path(url.path.rstrip("/").removesuffix(path) + path, keep_query=True) if path else url
        if settings.token_env:
            token = from_environment(settings.token_env)
            if url.user or url.password or not token.isprintable():
                raise WeekcastError("give either a login in its address or a token on one line")
            self._headers["Authorization"] = f"Bearer {token}"

    async def post(self, body: bytes, headers: Mapping[str, str] | None = None) -> None:
        try:
            await self._http.post(self._url, body, self._headers | dict(headers or {}))
        except HttpError as error:
            # The reply's own words are left out, as they may repeat the address.
            problem = f"HTTP {error.status}" if error.status else re.sub(r"\S*/\S*", "…", error.problem)
            raise NotDelivered(f"{self._url.host}: {problem}", error.wait_seconds) from None


class WebhookChannel(Channel):
    def __init__(self, settings: Webhook, http: HttpClient) -> None:
        self._endpoint = Endpoint(settings, http)

    async def send(self, alerts: Sequence[Alert], now: float) -> None:
        for alert in alerts:
            await self._endpoint.post(encode(alert), {"Idempotency-Key": hashlib.sha256(alert.id.encode()).hexdigest()})
