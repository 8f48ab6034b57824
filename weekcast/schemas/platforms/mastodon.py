"""Mastodon statuses and streaming frames.

A post's id is `mastodon:` and the id that the server gave it, because that is all a deletion carries.
"""

import html
import re
from typing import Any

import orjson
from msgspec import Struct, json

from weekcast.schemas.errors import BadValue
from weekcast.schemas.platforms.common import Fields, Shortcut, checked, event
from weekcast.schemas.times import DAY_SECONDS, parse_time

_LINE_BREAK = re.compile(r"<(?:br|/p|/li|/blockquote|/pre|/h[1-6])\b[^<>]*>", re.IGNORECASE)
_TAG = re.compile(r"<[^<>]*>")


class _Account(Struct):
    acct: str | None = None
    """The bare user name on the account's own server, so the same person has two of these."""
    url: str | None = None


class _Status(Struct):
    id: str | int
    created_at: str
    content: str
    account: _Account
    spoiler_text: str | None = None
    edited_at: str | None = None
    language: str | None = None
    visibility: str | None = None
    reblog: Any = None
    url: str | None = None


class _RawStatus(_Status):
    type: None = None


def read(fields: Fields) -> list[Fields] | None:
    if "account" in fields and ("content" in fields or "uri" in fields):
        return _read_status(fields)
    if "event" not in fields or not ("stream" in fields or "payload" in fields or fields["event"] == "filters_changed"):
        return None
    payload = fields.get("payload")
    if fields["event"] == "delete":
        if type(payload) not in (str, int):
            raise BadValue("bad Mastodon frame: the `payload` of a deletion must be an id")
        return event("delete", id=_post_id(payload))
    if fields["event"] not in ("update", "status.update"):
        return []
    try:
        posts = _read_status(orjson.loads(payload) if type(payload) is str else payload)
    except orjson.JSONDecodeError as error:
        raise BadValue(f"bad Mastodon frame: broken JSON in `payload`: {error.msg}") from None
    for post in posts if fields["event"] == "status.update" else ():
        post["only_if_known"] = parse_time(post.get("edited", post["time"])) - parse_time(post["time"]) > DAY_SECONDS
    return posts


def _post_id(status_id: object) -> str:
    return f"mastodon:{status_id}"


def _read_status(fields: Any) -> list[Fields]:
    return _status_event(checked(fields, _Status, "Mastodon status"))


def _status_event(status: _Status) -> list[Fields]:
    if status.reblog or status.visibility in ("private", "direct"):
        return []
    return event(
        "post",
        id=_post_id(status.id),
        time=status.created_at,
        text="\n".join(filter(None, (status.spoiler_text, _plain_text(status.content)))),
        author=status.account.url or status.account.acct,
        lang=status.language,
        edited=status.edited_at,
        url=status.url,
    )


def _plain_text(content: str) -> str:
    """Servers send a small, sanitised subset of HTML, in which `<` and `>` occur only around tags."""
    try:
        return html.unescape(_TAG.sub("", _LINE_BREAK.sub("\n", content))).strip()
    except ValueError:
        raise BadValue("bad Mastodon status: `content` has a character reference that is too long") from None


SHORTCUT = Shortcut(b'"spoiler_text"', json.Decoder(_RawStatus).decode, _status_event)
