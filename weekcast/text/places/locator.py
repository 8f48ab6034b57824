"""Place posts by their own fields, the most exact one first."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property

from weekcast.schemas.events import Post
from weekcast.text.places.gazetteer import packaged_gazetteer
from weekcast.text.places.profiles import ProfileReader
from weekcast.text.places.towns import packaged_towns

_TYPED_COORDINATES = re.compile(r"(?<![\d.-])(-?\d{1,2}\.\d{3,}), ?(-?\d{1,3}\.\d{3,})")
_TEXTS_KEPT = 100_000
_LONGEST_KEPT = 100


class _Memo(dict[str | None, str | None]):
    """The regions of the texts met lately. It starts afresh when full, which costs less than tracking use."""

    def __init__(self, read: Callable[[str], str | None]) -> None:
        self._read = read

    def __missing__(self, text: str | None) -> str | None:
        region = self._read(text) if text else None
        if len(self) >= _TEXTS_KEPT:
            self.clear()
        if not text or len(text) <= _LONGEST_KEPT:
            self[text] = region
        return region


class Locator:
    """The gazetteer and the towns are each loaded when a post first needs them."""

    def __init__(self) -> None:
        self._profiles = _Memo(self._read_profile)
        self._places = _Memo(lambda text: self._reader.region_of_place(text))

    @cached_property
    def _reader(self) -> ProfileReader:
        return ProfileReader(packaged_gazetteer())

    def locate(self, posts: Sequence[Post]) -> list[str | None]:
        """Each post's `region`, or else that of its `coordinates`, its `place` or its `location`."""
        places, profiles = self._places, self._profiles
        regions = [post.region or (post.place and places[post.place]) or profiles[post.location] for post in posts]
        points = {index: post.coordinates for index, post in enumerate(posts) if post.coordinates and not post.region}
        if points:
            hints = [places[posts[index].place] for index in points]
            for index, region in zip(points, packaged_towns().regions_at(list(points.values()), hints), strict=True):
                regions[index] = region or regions[index]
        return regions

    def _read_profile(self, text: str) -> str | None:
        typed = "." in text and _TYPED_COORDINATES.search(text)
        if typed and abs(latitude := float(typed[1])) <= 90 and abs(longitude := float(typed[2])) <= 180:
            return packaged_towns().regions_at([(longitude, latitude)], [None])[0]
        return self._reader.region_of_profile(text)
