"""Tell which platform sent a JSON value."""

from typing import Any

from weekcast.schemas.errors import BadValue
from weekcast.schemas.platforms import bluesky, gnip, mastodon, twitter_v1, twitter_v2
from weekcast.schemas.platforms.common import Fields, read_page

_READERS = (bluesky.read, mastodon.read, gnip.read, twitter_v1.read, twitter_v2.read)
EVENT_SHORTCUTS = bluesky.SHORTCUTS
"""Those that give an event, and not fields."""
SHORTCUTS = (*EVENT_SHORTCUTS, twitter_v1.SHORTCUT, mastodon.SHORTCUT)


def from_platform(fields: Any) -> list[Fields] | None:
    """A platform's JSON as `post` and `delete` event fields.

    A control message or a repost gives [], and JSON that is no platform's gives None. An array is a timeline.

    >>> from_platform({"delete": {"status": {"id_str": "20", "user_id_str": "12"}}})
    [{'type': 'delete', 'id': '20', 'author': '12'}]
    """
    if type(fields) is not list:
        return _read_object(fields)
    return read_page(fields, _read_item) if any(map(_may_be_post, fields)) else None


def _may_be_post(item: Any) -> bool:
    return type(item) is dict and "created_at" in item


def _read_object(fields: Any) -> list[Fields] | None:
    if type(fields) is dict:
        for read in _READERS:
            if (found := read(fields)) is not None:
                return found
    return None


def _read_item(item: Any) -> list[Fields]:
    found = _read_object(item)
    if found is None:
        raise BadValue("not a post of any known platform")
    return found
