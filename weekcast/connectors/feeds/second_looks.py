"""Which posts to ask a server about again, since they may have been deleted or edited while nobody was listening."""

from collections import OrderedDict
from collections.abc import Iterable
from itertools import islice
from math import inf

from weekcast.schemas.times import DAY_SECONDS, WEEK_SECONDS

_MOST_POSTS = 50_000
_LEAST_WAIT_SECONDS = 60.0


class SecondLooks:
    """A post is due each time its age has doubled, and at least daily, for a week. Most deletions come early.

    Ids name people's posts, so they are kept in memory only.
    """

    def __init__(self) -> None:
        self._posts: OrderedDict[str, tuple[float, float]] = OrderedDict()
        """When each came, and when it was last known to stand. Oldest first."""
        self.unwatched_until = -inf
        """Nothing is known of deletions before this time, other than by looking."""

    def add(self, post: str, now: float) -> None:
        self._posts.setdefault(post, (now, now))
        if len(self._posts) > _MOST_POSTS:
            self._posts.popitem(last=False)

    def drop(self, post: str) -> None:
        self._posts.pop(post, None)

    def due(self, now: float, most: int) -> list[str]:
        """The newest first."""
        while self._posts and now - next(iter(self._posts.values()))[0] > WEEK_SECONDS:
            self._posts.popitem(last=False)
        found = (
            post
            for post, (came, seen) in reversed(self._posts.items())
            if seen < self.unwatched_until and now - seen >= min(max(seen - came, _LEAST_WAIT_SECONDS), DAY_SECONDS)
        )
        return list(islice(found, most))

    def looked_at(self, posts: Iterable[str], now: float) -> None:
        for post in posts:
            if post in self._posts:
                self._posts[post] = self._posts[post][0], now
