"""An HTTP endpoint that takes each alert as JSON."""

import hashlib
import re
from collections.abc import Mapping, Sequence

import standardwebhooks
from yarl import URL

from weekcast.connectors.delivery.channel import Channel, NotDelivered, address, from_environment
from weekcast.connectors.net.http import HttpClient, HttpError
from weekcast.schemas.codec import encode
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.outputs import Alert
from weekcast.schemas.settings.delivery import HttpDestination, Webhook
from weekcast.schemas.times import to_datetime

_SECRET = re.compile(r"(whsec_)?([A-Za-z0-9+/]{4}){8,21}([A-Za-z0-9+/]{2}(==)?|[A-Za-z0-9+/]{3}=?)?")


class Endpoint:
    """An address that JSON is posted to. `path` is added to it unless it ends so."""

    def __init__(self, settings: HttpDestination, http: HttpClient, path: str = "") -> None:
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
        self._signers = _signers(settings.secret_env) if settings.secret_env else []

    async def send(self, alerts: Sequence[Alert], now: float) -> None:
        for alert in alerts:
            body, key = encode(alert), hashlib.sha256(alert.id.encode()).hexdigest()
            await self._endpoint.post(body, {"Idempotency-Key": key} | self._signed(key, body, int(now)))

    def _signed(self, key: str, body: bytes, now: int) -> dict[str, str]:
        """The headers of Standard Webhooks. A retry has the same id and a new timestamp."""
        if not self._signers:
            return {}
        signatures = " ".join(signer.sign(key, to_datetime(now), body.decode()) for signer in self._signers)
        return {"webhook-id": key, "webhook-timestamp": str(now), "webhook-signature": signatures}


def _signers(variable: str) -> list[standardwebhooks.Webhook]:
    """One for each secret in the variable: while a secret is being replaced, both sign."""
    secrets = from_environment(variable).split()
    if not all(map(_SECRET.fullmatch, secrets)):  # The library would silently skip what is not base64.
        raise WeekcastError(
            f"{variable} is no Standard Webhooks secret, which is whsec_ and 24 to 64 bytes in base64: "
            "`echo whsec_$(openssl rand -base64 32)` makes one"
        )
    return list(map(standardwebhooks.Webhook, secrets))
