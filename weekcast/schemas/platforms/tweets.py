"""What a tweet means, whichever of Twitter's three formats brought it. Its id is the same in all of them."""

import re
from collections.abc import Sequence

from msgspec import Struct

from weekcast.schemas.platforms.common import Fields, event

_ENTITIES = {"&amp;": "&", "&lt;": "<", "&gt;": ">"}
_ENTITY = re.compile("|".join(_ENTITIES))
_COPIED_RETWEET = re.compile(r"RT @\w+: ")
_SNOWFLAKE = re.compile(r"[0-9]{15,19}")
_SNOWFLAKE_EPOCH_MS = 1_288_834_974_657


class GeoPoint(Struct):
    coordinates: tuple[float, float]


class Place(Struct):
    id: str | None = None
    full_name: str | None = None
    country_code: str | None = None

    def __str__(self) -> str:
        return ", ".join(filter(None, (self.full_name, self.country_code)))


class EditHistory(Struct):
    edit_tweet_ids: list[str] = []


def tweet(
    id: str,
    time: str | float,
    text: str,
    *,
    versions: Sequence[str],
    place: Place | None,
    **more: object,
) -> list[Fields]:
    """Twitter gives each edit a new id. `versions` lists them, and the post keeps the id and time of the first."""
    if _COPIED_RETWEET.match(text):
        return []
    edited = None
    if versions and versions[0] != id:
        id, edited, time = versions[0], time, time_of_id(versions[0]) or time
    text = _ENTITY.sub(lambda entity: _ENTITIES[entity[0]], text)
    return event("post", id=id, time=time, text=text, edited=edited, place=str(place or "") or None, **more)


def time_of_id(id: str) -> int | None:
    """The second in which a tweet was sent, which its id has held since November 2010.

    >>> time_of_id("1576994746135764992"), time_of_id("20")
    (1664819821, None)
    """
    return ((int(id) >> 22) + _SNOWFLAKE_EPOCH_MS) // 1000 if _SNOWFLAKE.fullmatch(id) else None
