"""Who may see the views: anyone on this machine, or whoever has the token. Only their own pages may post forms."""

import hmac
import secrets
from base64 import b64decode
from collections.abc import Mapping
from ipaddress import ip_address
from typing import NamedTuple

from weekcast.schemas.errors import WeekcastError

TOKEN_VARIABLE = "WEEKCAST_WEB_TOKEN"
_SHORTEST_TOKEN = 16


class Refusal(NamedTuple):
    status: int
    reason: str
    headers: dict[str, str]


class Access:
    """The rule for a server that listens on `host`."""

    def __init__(self, host: str, environment: Mapping[str, str]) -> None:
        token = environment.get(TOKEN_VARIABLE, "").strip()
        if (token or not _is_loopback(host)) and len(token) < _SHORTEST_TOKEN:
            problem = f"{TOKEN_VARIABLE} is too short" if token else f"serving on {host} needs a token"
            raise WeekcastError(
                f"{problem}: set {TOKEN_VARIABLE} to at least {_SHORTEST_TOKEN} random characters, "
                "such as `openssl rand -hex 16` prints"
            )
        self._token = _raw(token)
        self.form_key = hmac.new(self._token or secrets.token_bytes(), b"form", "sha256").hexdigest()
        """What a form must carry. Workers that share a token share it, so any of them can take another's form."""

    def refusal(self, headers: Mapping[str, str]) -> Refusal | None:
        """Why a request is turned away, if it is."""
        if self._token:
            if hmac.compare_digest(_offered_token(headers.get("Authorization", "")), self._token):
                return None
            reason = "send the token as `Authorization: Bearer TOKEN`, or as the password with any user name"
            return Refusal(401, reason, {"WWW-Authenticate": 'Basic realm="weekcast", charset="UTF-8"'})
        # A page on another site can point its own name at 127.0.0.1, but the browser still sends that name.
        if _is_loopback(_host_name(headers.get("Host", ""))):
            return None
        return Refusal(403, f"use localhost or 127.0.0.1, or set {TOKEN_VARIABLE} to serve under other names", {})

    def form_refusal(self, headers: Mapping[str, str], offered_key: str) -> Refusal | None:
        """A browser sends the password with a form on any site. But no other site can read the key off our pages."""
        is_ours = headers.get("Sec-Fetch-Site", "same-origin") == "same-origin"
        if is_ours and hmac.compare_digest(_raw(offered_key), self.form_key.encode()):
            return None
        return Refusal(
            403, "nothing was changed: the form is not from this dashboard, or it is out of date. Reload its page", {}
        )


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _host_name(header: str) -> str:
    """
    >>> _host_name("[::1]:6066"), _host_name("localhost:6066"), _host_name("localhost")
    ('::1', 'localhost', 'localhost')
    """
    return header[1:].partition("]")[0] if header.startswith("[") else header.partition(":")[0]


def _offered_token(authorization: str) -> bytes:
    scheme, _, credentials = authorization.partition(" ")
    if scheme.lower() == "bearer":
        return _raw(credentials.strip())
    try:
        return b64decode(credentials).partition(b":")[2] if scheme.lower() == "basic" else b""
    except ValueError:
        return b""


def _raw(text: str) -> bytes:
    return text.encode(errors="surrogateescape")
