"""Bluesky's Jetstream, in both of its protocols. A post's id is its `at://` address."""

import re
from functools import lru_cache
from typing import Annotated, Literal

from msgspec import Meta, Struct, field, json, to_builtins

from weekcast.schemas.errors import BadValue
from weekcast.schemas.events import Delete, Post
from weekcast.schemas.platforms.common import Fields, Shortcut, checked, event
from weekcast.schemas.times import DAY_SECONDS, HOUR_SECONDS, WEEK_SECONDS, format_time, parse_time

POSTS = "app.bsky.feed.post"
"""The collection that holds posts. Reposts and likes have their own."""

_V2_COMMIT = "network.bsky.jetstream.subscribeEvents#commit"
_V2_ACCOUNT = "network.bsky.jetstream.subscribeEvents#account"
_FAR_AHEAD_SECONDS = 1e11
_WHAT = "Bluesky event"
_TID_DIGITS = "234567abcdefghijklmnopqrstuvwxyz"
_TID = re.compile(f"[{_TID_DIGITS}]{{13}}")


class _Record(Struct, rename="camel", gc=False):
    text: str
    created_at: str | None = None
    langs: list[str] | None = None


class _Commit(Struct, kw_only=True, gc=False):
    operation: Literal["create", "update", "delete"]
    rkey: str
    record: _Record | None = None
    collection: Literal["app.bsky.feed.post"] = "app.bsky.feed.post"


class _V1Event(Struct, gc=False):
    kind: Literal["commit"]
    did: str
    time_us: Annotated[int, Meta(ge=0, le=10**18)]
    commit: _Commit
    type: None = None


class _V2Commit(_Commit):
    did: str
    time: str
    kind: Literal["network.bsky.jetstream.subscribeEvents#commit"] = field(name="$type")


class _V2Message(Struct):
    payload: _V2Commit
    kind: Literal["message"] = field(name="$type")
    type: None = None


def read(fields: Fields) -> list[Fields] | None:
    if "kind" in fields and "did" in fields:
        if fields["kind"] == "account":
            return _read_account(fields)
        if fields["kind"] != "commit" or not _is_about_post(fields.get("commit")):
            return []
        return [to_builtins(_read_v1(checked(fields | {"type": None}, _V1Event, _WHAT)))]
    if fields.get("$type") == "message":
        payload = checked(fields.get("payload"), dict, _WHAT)
        if payload.get("$type") == _V2_ACCOUNT:
            return _read_account(payload)
        if payload.get("$type") != _V2_COMMIT or not _is_about_post(payload):
            return []
        return [to_builtins(_read_v2(checked(payload, _V2Commit, _WHAT)))]
    return [] if fields.get("$type") == "error" else None


def _read_account(fields: Fields) -> list[Fields]:
    """An account that is not active is deleted, deactivated or taken down, and its posts are no longer public."""
    is_closed = type(account := fields.get("account")) is dict and account.get("active") is False
    return event("delete_account", author=fields.get("did")) if is_closed else []


def _is_about_post(commit: object) -> bool:
    return checked(commit, dict, _WHAT).get("collection", POSTS) == POSTS


def _read_v1(v1: _V1Event) -> Post | Delete:
    return _read_commit(v1.commit, v1.did, v1.time_us / 1e6)


def _read_v2(v2: _V2Commit) -> Post | Delete:
    return _read_commit(v2, v2.did, parse_time(v2.time))


def _read_commit(commit: _Commit, author: str, received: float) -> Post | Delete:
    """A post counts at the server's time, since its own `createdAt` is whatever the author's app wrote."""
    id, record = f"at://{author}/{POSTS}/{commit.rkey}", commit.record
    if commit.operation == "delete":
        return Delete(id, author)
    if record is None:
        raise BadValue(f"bad {_WHAT}: it has no `record`")
    post = Post(id, received, record.text, author, None, None, record.langs[0] if record.langs else None)
    created = record.created_at or ""
    if commit.operation == "create" and created[:13] == _hour(received // HOUR_SECONDS) and created[-1] == "Z":
        return post  # As nearly all were, it was written in the hour in which it came.
    try:
        written = parse_time(created)
    except BadValue:
        written = received
    if commit.operation == "update":
        post.time, post.edited = min(written, received), received
    elif written >= received - HOUR_SECONDS:
        return post
    elif written < received - WEEK_SECONDS:
        raise BadValue(f"the Bluesky post is backdated to {format_time(written)}, as an imported archive is")
    # A server that reads an account anew sends all its old posts as `create`. Their keys give them away.
    elif (keyed := _key_time(commit.rkey)) and keyed < received - HOUR_SECONDS:
        post.time = max(written, keyed)
    post.only_if_known = received - post.time > DAY_SECONDS
    return post


@lru_cache(maxsize=16)
def _hour(number: float) -> str:
    """How a time in that hour since 1970 begins, in ISO 8601."""
    return format_time(min(number * HOUR_SECONDS, _FAR_AHEAD_SECONDS))[:13]


def _key_time(rkey: str) -> float | None:
    """When a record's key was made, if it is a timestamp identifier: microseconds and ten more bits, in base 32.

    >>> format_time(_key_time("3m7aazmldai25"))
    '2025-12-05T10:17:03Z'
    """
    if not _TID.fullmatch(rkey):
        return None
    return (sum(_TID_DIGITS.index(digit) << 5 * place for place, digit in enumerate(reversed(rkey))) >> 10) / 1e6


SHORTCUTS = (
    Shortcut(b'"time_us"', json.Decoder(_V1Event).decode, _read_v1),
    Shortcut(_V2_COMMIT.encode(), json.Decoder(_V2Message).decode, lambda message: _read_v2(message.payload)),
)
