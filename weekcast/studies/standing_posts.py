"""The posts that are left of a finished set of events, for studies that read them all at once."""

from collections.abc import Iterable

from weekcast.schemas.events import Delete, Event, Post


def standing_posts(events: Iterable[Event]) -> list[Post]:
    """The posts that the stream would count, each in its newest edit, in an order that is not the events' own."""
    posts: dict[str, Post] = {}
    deleted = set()
    for event in events:
        if isinstance(event, Delete):
            deleted.add(event.id)
        elif isinstance(event, Post) and not event.repost and (event.id in posts or not event.only_if_known):
            known = posts.setdefault(event.id, event)
            if (event.edited or 0) > (known.edited or 0):
                posts[event.id] = event
    return [posts[key] for key in sorted(posts.keys() - deleted)]
