"""Check this machine's clock against the broker's.

A worker forgets ids by its own clock. One that ran ahead, even briefly, would forget the running week for good.
"""

import logging
import time
from collections.abc import Awaitable, Callable

from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.times import format_time
from weekcast.schemas.wording import duration

_REFUSED_SECONDS = 300.0
_WARNED_SECONDS = 5.0
"""Weeks close by comparing the two clocks, so a smaller difference only delays or hastens that a little."""
_RECHECK_SECONDS = 3_600.0

_log = logging.getLogger(__name__)


class ClockCheck:
    """`broker_time` asks the broker for its time, and gives None if it does not tell."""

    def __init__(self, broker_time: Callable[[], Awaitable[float | None]]) -> None:
        self._broker_time = broker_time
        self._checked: tuple[float, float] | None = None
        """The wall clock and the monotonic one at the last check."""

    async def verify(self) -> None:
        """Raise `WeekcastError` if the clocks disagree. The broker is asked hourly, and when this clock jumps."""
        before, ticks = time.time(), time.monotonic()
        if self._checked:
            elapsed = ticks - self._checked[1]
            if elapsed < _RECHECK_SECONDS and abs(before - self._checked[0] - elapsed) < _WARNED_SECONDS:
                return
        if (theirs := await self._broker_time()) is not None:
            # The broker read its clock at some moment of the request.
            gap = max(before - theirs, theirs - time.time())
            problem = (
                f"this machine's clock says {format_time(before)}, and the broker's {format_time(theirs)}: "
                f"they are {duration(gap)} apart"
            )
            if gap > _REFUSED_SECONDS:
                raise WeekcastError(f"{problem}. Set the wrong one right, and start again: nothing was stored by it")
            if gap > _WARNED_SECONDS:
                _log.warning("%s", problem)
        self._checked = (before, ticks)
