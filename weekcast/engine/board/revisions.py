"""Number the nowcasts that are sent, so that one id never has two contents, and keep the track record."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import msgspec
from msgspec import Raw, Struct, structs
from xxhash import xxh3_64_intdigest

from weekcast.engine.state import Chunks, Shelf, damage_explained
from weekcast.schemas.outputs import Nowcast, output_id
from weekcast.schemas.series import Series
from weekcast.schemas.weeks import Calendar

_PAGE_WEEKS = 26
_DECODER = msgspec.msgpack.Decoder(Nowcast)
_NO_NOWCAST = Raw(msgspec.msgpack.encode(None))


class _PageKey(NamedTuple):
    """A series, and the number of a page of its weeks."""

    target: str
    region: str
    number: int
    stratum: str = ""


class _SentWeek(Struct, array_like=True, gc=False):
    closing: Raw = _NO_NOWCAST
    """The week's nowcast from what was known when it closed. It stays encoded, which takes a quarter of the memory."""
    sent: dict[int, tuple[int, int]] = {}
    """By horizon: the last revision, and a digest of its content."""


class SentRevisions:
    """What has been said about each week of each series. New revisions wait until `take_unsent`."""

    def __init__(self, calendar: Calendar) -> None:
        self._calendar = calendar
        self._pages: Shelf[_PageKey, dict[int, _SentWeek]] = Shelf("track", _PageKey, dict[int, _SentWeek])
        self._numbers: dict[Series, set[int]] = {}
        self._unread: dict[_PageKey, dict[str, bytes | None]] = {}
        """Stored pages are decoded only when they are needed, so that a reader's views are not held up."""
        self._unsent: list[Nowcast] = []

    def track(self, series: Series, weeks: range) -> dict[int, Nowcast]:
        """Each of these closed weeks' horizon 0, made from the figures issued by its end, in order of week."""
        wanted = range(weeks.start // _PAGE_WEEKS, weeks.stop // _PAGE_WEEKS + 1)
        numbers = sorted(number for number in self._numbers.get(series, ()) if number in wanted)
        stored = (item for number in numbers for item in sorted(self._page(_key(series, number)).items()))
        with damage_explained("the track record"):
            return {
                week: _DECODER.decode(one.closing)
                for week, one in stored
                if week in weeks and one.closing != _NO_NOWCAST
            }

    def rewrite_track(self, series: Series, fresh: Mapping[int, Nowcast], weeks: range, closed: int) -> None:
        """Make `fresh` the track record of these weeks, and send what differs."""
        stored = self.track(series, weeks)
        for week in sorted(stored.keys() | filter(weeks.__contains__, fresh)):
            old, new = stored.get(week), fresh.get(week)
            if old == new:
                continue
            self._week(series, week).closing = Raw(msgspec.msgpack.encode(new))
            # The newest week's later revisions are the current nowcasts, which may know newer figures.
            if new and (old is None or week < closed):
                self.send(new)
            elif old and not new and week != closed:
                self.withdraw([old])

    def send(self, nowcast: Nowcast) -> Nowcast:
        """Number the nowcast, and queue it unless it says what the last revision said."""
        series, week = nowcast.series, self._calendar.parse(nowcast.week)
        digest = xxh3_64_intdigest(msgspec.msgpack.encode(structs.replace(nowcast, id="", revision=0)))
        page = self._page(_key(series, week // _PAGE_WEEKS))
        revision, last = page.get(week, _SentWeek()).sent.get(nowcast.horizon, (-1, None))
        revision += digest != last
        nowcast_id = output_id(*series.parts, nowcast.week, nowcast.horizon, revision)
        numbered = structs.replace(nowcast, id=nowcast_id, revision=revision)
        if digest != last:
            self._week(series, week).sent[nowcast.horizon] = (revision, digest)
            self._unsent.append(numbered)
        return numbered

    def withdraw(self, nowcasts: Iterable[Nowcast]) -> None:
        for nowcast in nowcasts:
            self.send(structs.replace(nowcast, withdrawn=True))

    def take_unsent(self) -> list[Nowcast]:
        unsent, self._unsent = self._unsent, []
        return unsent

    def changes(self) -> dict[str, bytes | None]:
        return self._pages.changes()

    def load(self, chunks: Chunks) -> None:
        for name, key in self._pages.keys_in(chunks).items():
            self._unread[key] = {name: chunks[name]}
            self._numbers.setdefault(Series(key.target, key.region, key.stratum), set()).add(key.number)

    def _page(self, key: _PageKey) -> dict[int, _SentWeek]:
        if key in self._unread:
            self._pages.load(self._unread[key])
            del self._unread[key]
        return self._pages.get(key, {})

    def _week(self, series: Series, week: int) -> _SentWeek:
        """The week's entry, to be changed."""
        self._numbers.setdefault(series, set()).add(number := week // _PAGE_WEEKS)
        self._pages.touch(key := _key(series, number))
        return self._pages.setdefault(key, self._page(key)).setdefault(week, _SentWeek())


def _key(series: Series, number: int) -> _PageKey:
    return _PageKey(series.target, series.region, number, series.stratum)
