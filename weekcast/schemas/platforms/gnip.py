"""Tweets in GNIP's Activity Streams format."""

from msgspec import Struct

from weekcast.schemas.platforms.common import Fields, checked, event
from weekcast.schemas.platforms.tweets import EditHistory, GeoPoint, Place, tweet

_SYSTEM_MESSAGES = frozenset({"info", "warn", "error"})


class _Location(Struct, rename={"name": "displayName"}):
    name: str | None = None
    twitter_country_code: str | None = None


class _Entity(Struct):
    id: str
    location: _Location | None = None


class _Long(Struct):
    body: str


class _Activity(Struct, rename={"posted_time": "postedTime"}):
    id: str
    posted_time: str
    body: str
    actor: _Entity
    long_object: _Long | None = None
    twitter_lang: str | None = None
    geo: GeoPoint | None = None
    """Latitude comes first, unlike in GeoJSON."""
    location: _Location | None = None
    edit_history: EditHistory | None = None


class _GnipDeletion(Struct):
    object: _Entity
    actor: _Entity | None = None


def read(fields: Fields) -> list[Fields] | None:
    if "verb" not in fields or "objectType" not in fields:
        is_notice = len(fields) == 1 and any(type(fields.get(name)) is dict for name in _SYSTEM_MESSAGES)
        return [] if is_notice else None
    verb = checked(fields["verb"], str, "GNIP `verb`")
    if verb == "delete":
        deletion = checked(fields, _GnipDeletion, "GNIP deletion")
        return event("delete", id=_bare(deletion.object.id), author=deletion.actor and _bare(deletion.actor.id))
    if verb != "post":
        return []
    activity = checked(fields, _Activity, "GNIP activity")
    tagged = activity.location or _Location()
    return tweet(
        _bare(activity.id),
        activity.posted_time,
        activity.long_object.body if activity.long_object else activity.body,
        versions=activity.edit_history.edit_tweet_ids if activity.edit_history else (),
        place=Place(full_name=tagged.name, country_code=tagged.twitter_country_code),
        author=_bare(activity.actor.id),
        location=activity.actor.location and activity.actor.location.name,
        lang=activity.twitter_lang,
        coordinates=activity.geo and activity.geo.coordinates[::-1],
    )


def _bare(id: str) -> str:
    """Twitter's own id, from one like `tag:search.twitter.com,2005:20`."""
    return id.rpartition(":")[2]
