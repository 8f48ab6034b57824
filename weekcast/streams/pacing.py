"""When the board is updated. Times are seconds on any clock that does not jump."""

from dataclasses import dataclass
from math import inf

QUIET_SECONDS = 1.0
REVISE_SECONDS = 60.0
"""Under traffic that never pauses, late events and new figures wait at most about this long."""
_BACKLOG_REVISE_SECONDS = 600.0
_IDLE_SECONDS = 10.0
"""Between updates when there is no news, or during a backlog."""
PROMPT_REVISIONS = 10
"""Counts that trickle in are worked in at once this many times. After that it is once in `REVISE_SECONDS`."""
_REST = 4.0
"""An update is followed by a rest this many times as long, so that models leave most of a core to counting."""


@dataclass
class Pacing:
    """Closing weeks is cheap and done at once. Revising may replay a model's history, and waits for a pause.

    >>> pacing = Pacing(now=0)
    >>> pacing.note_news(now=0)
    >>> pacing.wants_revision(0.5, backlog=False), pacing.wants_revision(1.5, backlog=False)
    (False, True)
    """

    now: float

    def __post_init__(self) -> None:
        self._news_at = self._updated_at = self.now
        self._unrevised_since = self.now  # The settings may have changed since the last run.
        self._has_news = self._is_urgent = True
        self._allowance = float(PROMPT_REVISIONS)
        self._revised_at = self.now
        self._update_after = self._revise_after = -inf

    def note_news(self, now: float, is_traffic: bool = False) -> None:
        """`is_traffic` says that only counts have changed, and no figure."""
        self._is_urgent = self._is_urgent or not is_traffic
        self._news_at, self._has_news = now, True
        self._unrevised_since = min(self._unrevised_since, now)

    def wants_revision(self, now: float, backlog: bool) -> bool:
        if self._unrevised_since == inf or now < self._revise_after:
            return False
        if backlog:
            return now - self._unrevised_since >= _BACKLOG_REVISE_SECONDS
        is_prompt = now - self._news_at >= QUIET_SECONDS and (self._is_urgent or self._allowed(now) >= 1)
        return is_prompt or now - self._unrevised_since >= REVISE_SECONDS

    def wants_update(self, now: float, settled: bool, backlog: bool) -> bool:
        due = ((self._has_news or not settled) and not backlog) or now - self._updated_at >= _IDLE_SECONDS
        return due and now >= self._update_after

    def note_update(self, ended: float, cpu_seconds: float, revised: bool) -> None:
        """The cost is in CPU time, since waiting for a broker that is away is no reason to rest."""
        self._has_news, self._updated_at = False, ended
        rested = ended + _REST * cpu_seconds
        if revised:
            self._unrevised_since, self._revise_after = inf, rested
            self._allowance = max(self._allowed(ended) - (not self._is_urgent), 0.0)
            self._revised_at, self._is_urgent = ended, False
        else:
            self._update_after = rested

    def _allowed(self, now: float) -> float:
        """How many prompt revisions are left. One is regained in each `REVISE_SECONDS`."""
        return min(self._allowance + (now - self._revised_at) / REVISE_SECONDS, PROMPT_REVISIONS)
