"""Which revisions of the nowcasts are sent on.

Every post of the running week moves some estimates a little. The board keeps the exact ones, for exports and views, but
sends a revision only once it has moved enough to matter, and at a bounded rate.
"""

from collections import defaultdict
from collections.abc import Iterable
from math import inf

import msgspec
from msgspec import Struct
from xxhash import xxh3_64_intdigest

from weekcast.engine.board.figures import FigureBook
from weekcast.engine.state import Chunks, Shelf
from weekcast.schemas.outputs import Nowcast
from weekcast.schemas.series import Series
from weekcast.schemas.weeks import Calendar

ROUND_SECONDS = 600.0
"""The least time between two rounds of a series' revisions, unless its figures change or a week closes."""
_SHARE_OF_INTERVAL, _SHARE_OF_ESTIMATE = 0.05, 0.005
"""A move matters from this share of the 90% interval's width on or, if that is tiny, this share of the estimate."""
_REVISED_WEEKS = 16
"""A week older than this is revised at horizon 0 alone."""

_Slot = tuple[int, int]
"""A week and a horizon."""


class _Said(Struct, array_like=True, gc=False):
    """The gist of a nowcast."""

    estimate: float
    low: float
    high: float
    words: int
    """A digest of its model, unit and notes."""

    @classmethod
    def of(cls, nowcast: Nowcast) -> "_Said":
        words = (nowcast.model, nowcast.unit, nowcast.notes, nowcast.withdrawn, list(nowcast.levels))
        digest = xxh3_64_intdigest(msgspec.msgpack.encode(words))
        return cls(nowcast.estimate, nowcast.quantiles["0.05"], nowcast.quantiles["0.95"], digest)

    def stands_for(self, new: "_Said") -> bool:
        moved = max(abs(new.estimate - self.estimate), abs(new.low - self.low), abs(new.high - self.high))
        allowed = max(_SHARE_OF_INTERVAL * (self.high - self.low), _SHARE_OF_ESTIMATE * self.estimate)
        return new.words == self.words and moved <= allowed


class _Rounds(Struct):
    """What a series has sent, and has yet to send."""

    basis: int = 0
    """A digest of the figures and the closed week that it was last revised for."""
    sent_at: float = -inf
    said: dict[_Slot, _Said] = {}
    waiting: dict[_Slot, Nowcast] = {}


class NowcastOutlet:
    """Passes on the revisions that matter."""

    def __init__(self, calendar: Calendar, figures: FigureBook) -> None:
        self._calendar, self._figures = calendar, figures
        self._rounds: Shelf[Series, _Rounds] = Shelf("rounds", Series, _Rounds)

    def pass_on(
        self, revisions: Iterable[Nowcast], closed: int, now: float, revised: bool, last: bool
    ) -> list[Nowcast]:
        """Those to send at the time `now`: of these revisions, and of earlier ones that have waited their turn.

        `revised` says that every horizon has been brought up to date, and `last` that no later call may come.
        """
        by_series: dict[Series, list[Nowcast]] = defaultdict(list)
        for nowcast in revisions:
            by_series[nowcast.series].append(nowcast)
        sent = []
        for series, own in by_series.items():
            sent += self._take(series, own, closed, now, revised)
        for series, rounds in self._rounds.items():
            # A clock that was put back must not hold a round up.
            if rounds.waiting and (last or not 0 <= now - rounds.sent_at < ROUND_SECONDS):
                sent += self._send(series, list(rounds.waiting.values()), closed, now)
        return sent

    def changes(self) -> dict[str, bytes | None]:
        return self._rounds.changes()

    def load(self, chunks: Chunks) -> None:
        self._rounds.load(chunks)

    def _take(self, series: Series, own: list[Nowcast], closed: int, now: float, revised: bool) -> list[Nowcast]:
        """Send what cannot wait, and queue what matters."""
        rounds, basis = self._rounds.setdefault(series, _Rounds()), self._basis(series, closed)
        is_news, urgent = basis != rounds.basis, []
        if revised:
            rounds.basis = basis
        for nowcast in own:
            slot = self._slot(nowcast)
            if is_news or nowcast.withdrawn or not nowcast.revision:
                urgent.append(nowcast)
            elif slot not in rounds.said or not rounds.said[slot].stands_for(_Said.of(nowcast)):
                rounds.waiting[slot] = nowcast
                self._rounds.touch(series)
            elif rounds.waiting.pop(slot, None):  # It has moved back to where it was.
                self._rounds.touch(series)
        return self._send(series, urgent, closed, now) if urgent else []

    def _send(self, series: Series, nowcasts: list[Nowcast], closed: int, now: float) -> list[Nowcast]:
        rounds = self._rounds[series]
        for nowcast in nowcasts:
            rounds.said[slot := self._slot(nowcast)] = _Said.of(nowcast)
            if slot in rounds.waiting and rounds.waiting[slot].revision <= nowcast.revision:
                del rounds.waiting[slot]
        rounds.said = {
            slot: one for slot, one in rounds.said.items() if not slot[1] or slot[0] > closed - _REVISED_WEEKS
        }
        rounds.sent_at = now
        self._rounds.touch(series)
        return nowcasts

    def _slot(self, nowcast: Nowcast) -> _Slot:
        return self._calendar.parse(nowcast.week), nowcast.horizon

    def _basis(self, series: Series, closed: int) -> int:
        figures = self._figures.as_issued(series)
        return xxh3_64_intdigest(b"%d" % closed + figures.issued.tobytes() + figures.value.tobytes())
