"""Twitter API v1.1: tweets, search results and stream messages."""

from datetime import UTC
from email.utils import parsedate_to_datetime
from functools import lru_cache
from typing import Any

from msgspec import Struct, json

from weekcast.schemas.errors import BadValue
from weekcast.schemas.platforms.common import Fields, Shortcut, checked, event, read_page
from weekcast.schemas.platforms.tweets import EditHistory, GeoPoint, Place, tweet

_CONTROL_MESSAGES = frozenset({
    "limit", "warning", "disconnect", "scrub_geo", "status_withheld", "user_withheld", "friends", "friends_str",
    "control", "tweet_edit", "drop", "undrop", "user_undelete", "user_protect", "user_unprotect",
    "user_suspend", "user_unsuspend",
})  # fmt: skip


class _Identified(Struct, kw_only=True):
    id_str: str | None = None
    id: int | float | str | None = None

    def exact_id(self) -> str | None:
        """JSON tools often round the numeric id, so the text form comes first."""
        return self.id_str or (None if self.id is None else str(self.id))


class _User(_Identified):
    location: str | None = None


class _Extended(Struct):
    full_text: str


class _Tweet(_Identified):
    created_at: str
    text: str | None = None
    full_text: str | None = None
    extended_tweet: _Extended | None = None
    user: _User | None = None
    lang: str | None = None
    coordinates: GeoPoint | None = None
    place: Place | None = None
    retweeted_status: Any = None
    edit_history: EditHistory | None = None


class _RawTweet(_Tweet, kw_only=True):
    user: _User
    type: None = None


class _Deleted(_Identified):
    user_id_str: str | None = None


class _Deletion(Struct):
    status: _Deleted | None = None
    """Absent when something other than a tweet was deleted, such as a like."""


def read(fields: Fields) -> list[Fields] | None:
    if "id_str" in fields or ("user" in fields and "created_at" in fields):
        return _read_tweet(fields)
    if "statuses" in fields:
        return read_page(checked(fields["statuses"], list, "Twitter search result"), _read_tweet)
    if "delete" in fields:
        status = checked(fields["delete"], _Deletion, "Twitter deletion").status
        return event("delete", id=status.exact_id(), author=status.user_id_str) if status else []
    if "user_delete" in fields:
        return event(
            "delete_account", author=checked(fields["user_delete"], _Identified, "Twitter deletion").exact_id()
        )
    if "text" not in fields and not _CONTROL_MESSAGES.isdisjoint(fields):
        return []
    return None


def _read_tweet(fields: Any) -> list[Fields]:
    return _tweet_event(checked(fields, _Tweet, "tweet"))


def _tweet_event(status: _Tweet) -> list[Fields]:
    if status.retweeted_status:
        return []
    id = status.exact_id()
    text = status.extended_tweet.full_text if status.extended_tweet else status.full_text or status.text
    if id is None or text is None:
        raise BadValue(f"bad tweet: it has no `{'id_str' if id is None else 'text'}`")
    user = status.user or _User()
    return tweet(
        id,
        _time(status.created_at),
        text,
        versions=status.edit_history.edit_tweet_ids if status.edit_history else (),
        place=status.place,
        author=user.exact_id(),
        location=user.location,
        lang=status.lang,
        coordinates=status.coordinates and status.coordinates.coordinates,
    )


@lru_cache(maxsize=1_024)
def _time(created_at: str) -> float | str:
    """Twitter's own spelling as Unix seconds. Archiving tools rewrite it to ISO 8601, which events take as it is."""
    try:
        moment = parsedate_to_datetime(created_at)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return created_at


SHORTCUT = Shortcut(b'"id_str"', json.Decoder(_RawTweet).decode, _tweet_event)
