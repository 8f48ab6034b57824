"""Twitter API v2: pages, stream messages, compliance events, and tweets flattened by twarc."""

from typing import Any

from msgspec import Struct

from weekcast.schemas.errors import BadValue
from weekcast.schemas.platforms.common import Fields, checked, event, read_page
from weekcast.schemas.platforms.tweets import GeoPoint, Place, time_of_id, tweet

_TWEET_FIELDS = frozenset({"author_id", "edit_history_tweet_ids", "conversation_id", "__twarc"})


class _V2User(Struct):
    id: str | None = None
    location: str | None = None


class _Geo(Place):
    """A flattened tweet holds its place's fields here."""

    place_id: str | None = None
    coordinates: GeoPoint | None = None


class _Reference(Struct):
    type: str


class _Note(Struct):
    text: str


class _V2Tweet(Struct):
    id: str
    text: str
    created_at: str | None = None
    author_id: str | None = None
    author: _V2User | None = None
    lang: str | None = None
    geo: _Geo | None = None
    note_tweet: _Note | None = None
    referenced_tweets: list[_Reference] | None = None
    edit_history_tweet_ids: list[str] | None = None


class _Includes(Struct):
    users: list[_V2User] = []
    places: list[Place] = []


class _Page(Struct):
    data: list[Any] | Fields
    includes: _Includes | None = None


class _V2Deleted(Struct):
    id: str
    author_id: str | None = None


class _V2Deletion(Struct):
    tweet: _V2Deleted


class _V2UserDeletion(Struct):
    user: _V2Deleted


def read(fields: Fields) -> list[Fields] | None:
    if "text" in fields:
        is_tweet = not _TWEET_FIELDS.isdisjoint(fields) or ("created_at" in fields and "time" not in fields)
        return _read_tweet(fields, {}, {}) if is_tweet else None
    if "data" in fields:
        return _read_page(checked(fields, _Page, "Twitter page"))
    is_empty_page = type(fields.get("meta")) is dict and "result_count" in fields["meta"]
    return [] if is_empty_page or type(fields.get("errors")) is list else None


def _read_page(page: _Page) -> list[Fields]:
    includes = page.includes or _Includes()
    users = {user.id: user for user in includes.users}
    places = {place.id: place for place in includes.places}
    if isinstance(page.data, list):
        return read_page(page.data, lambda item: _read_tweet(item, users, places))
    if "delete" in page.data:
        deleted = checked(page.data["delete"], _V2Deletion, "Twitter deletion").tweet
        return event("delete", id=deleted.id, author=deleted.author_id)
    if "user_delete" in page.data:
        deleted = checked(page.data["user_delete"], _V2UserDeletion, "Twitter deletion").user
        return event("delete_account", author=deleted.id)
    is_compliance_event = any(type(value) is dict and "event_at" in value for value in page.data.values())
    return [] if is_compliance_event else _read_tweet(page.data, users, places)


def _read_tweet(fields: Any, users: dict[str | None, _V2User], places: dict[str | None, Place]) -> list[Fields]:
    status = checked(fields, _V2Tweet, "tweet")
    if any(reference.type == "retweeted" for reference in status.referenced_tweets or ()):
        return []
    time = status.created_at or time_of_id(status.id)
    if time is None:
        raise BadValue("bad tweet: it has no `created_at`")
    user = status.author or users.get(status.author_id) or _V2User()
    geo = status.geo or _Geo()
    return tweet(
        status.id,
        time,
        status.note_tweet.text if status.note_tweet else status.text,
        versions=status.edit_history_tweet_ids or (),
        place=places.get(geo.place_id, geo),
        author=status.author_id or user.id,
        location=user.location,
        lang=status.lang,
        coordinates=geo.coordinates and geo.coordinates.coordinates,
    )
