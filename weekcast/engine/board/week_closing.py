"""Event time, and which weeks have closed.

What the events say is a function of which events arrived, in whatever order. Across partitions it takes effect only
once every partition has been read as far as those events' arrival, so a slow partition holds a week open.
"""

from collections import Counter, deque

from weekcast.engine.board.counts import Counts
from weekcast.engine.board.figures import FigureBook
from weekcast.engine.event_weeks import confirmed_week
from weekcast.engine.messages import Partial, Progress
from weekcast.engine.state import Chunks, Shelf
from weekcast.schemas.settings import Settings
from weekcast.schemas.times import HOUR_SECONDS, WEEK_SECONDS

_IN_FLIGHT_SECONDS = 2.0
"""How much later than its neighbours an event or a forward may reach a partition."""
_LIVE_SECONDS = 3 * WEEK_SECONDS


class WeekClosing:
    def __init__(self, settings: Settings, partitions: int, counts: Counts, figures: FigureBook) -> None:
        self._calendar, self._grace_seconds = settings.calendar, settings.grace_hours * HOUR_SECONDS
        self._partitions, self._counts, self._figures = partitions, counts, figures
        self.progress: Shelf[int, Progress] = Shelf("progress", int, Progress)
        self._state: Shelf[str, float | int | None] = Shelf("timeline", str, float | int | None)
        self._waiting: deque[tuple[float, int | None]] = deque()
        self._awaiting_forwards: deque[tuple[float, int | None]] = deque()

    @property
    def clock(self) -> float | None:
        """Event time as of the last `advance`. None before any event."""
        return self._state.get("clock")

    @property
    def closed(self) -> int | None:
        """The newest closed week, as of the last `advance`."""
        week = self._state.get("closed")
        return None if week is None else int(week)

    @property
    def settled(self) -> bool:
        """No closing is waiting for a partition."""
        return not (self._waiting or self._awaiting_forwards)

    @property
    def is_current(self) -> bool:
        """As `settled`, for a reader's copy: every week that the events close has been closed."""
        return self._by_events()[1] == self.closed

    @property
    def live(self) -> bool:
        """Event time has at some point been near the time of arrival, so silence from then on means something."""
        return bool(self._state.get("live"))

    def apply(self, partial: Partial) -> None:
        held, progress = self.progress.get(partial.partition), partial.progress
        if held is None or held.stamp < progress.stamp:
            if held and held.tick and progress.tick and progress.tick < held.tick:
                self._set(
                    "live", None
                )  # The clock was put back, and only the wrong time may have been near the present.
            self.progress.put(partial.partition, progress)
        elif held.stamp == progress.stamp and held.through < progress.through:
            held.through, held.forwarded = progress.through, max(held.forwarded, progress.forwarded)
            self.progress.touch(partial.partition)

    def advance(self) -> None:
        clock, closed = self._by_events()
        partitions = self.progress.values()
        arrived = max((progress.arrived for progress in partitions), default=0.0)
        through = min(progress.through for progress in partitions) if len(partitions) == self._partitions else -1.0
        queued = self._waiting or self._awaiting_forwards
        if closed != (queued[-1][1] if queued else self.closed):
            self._waiting.append((arrived + (_IN_FLIGHT_SECONDS if self._partitions > 1 else 0.0), closed))
        effective = self.closed
        while self._waiting and self._waiting[0][0] <= through:
            # What was forwarded from a backlog lies at the end of the topic, far behind the events themselves.
            forwarded = max(progress.forwarded for progress in partitions) + _IN_FLIGHT_SECONDS
            self._awaiting_forwards.append((forwarded, self._waiting.popleft()[1]))
        while self._awaiting_forwards and self._awaiting_forwards[0][0] <= through:
            effective = self._awaiting_forwards.popleft()[1]
        self._set("closed", None if closed is None or effective is None else min(closed, effective))
        self._set("clock", clock)
        if clock is not None and clock > arrived - _LIVE_SECONDS:
            self._set("live", 1)

    def changes(self) -> dict[str, bytes | None]:
        return self.progress.changes() | self._state.changes()

    def load(self, chunks: Chunks) -> None:
        self.progress.load(chunks)
        self._state.load(chunks)

    def _set(self, name: str, value: float | None) -> None:
        if self._state.get(name) != value:
            self._state.put(name, value)

    def _by_events(self) -> tuple[float | None, int | None]:
        calendar, activity = self._calendar, self._counts.activity
        times = [(newest, size) for weeks in activity.values() for size, newest in weeks.values()]
        times += [(time, count) for time, count in self._figures.times.items() if count]
        events_by_week: Counter[int] = Counter()
        for time, count in times:
            events_by_week[calendar.week_of(time)] += int(count)
        ticks = [progress.tick for progress in self.progress.values() if progress.tick is not None]
        reached = confirmed_week(events_by_week, calendar.week_of(max(ticks)) if ticks else None)
        if reached is None:
            return None, None
        clock = max(ticks + [time for time, _ in times if time < calendar.end(reached)])

        closed = calendar.week_of(clock - self._grace_seconds) - 1
        while closed + 1 < reached and all(_has_left(weeks, closed + 1, reached) for weeks in activity.values()):
            closed += 1
        finals = [progress.final_week for progress in self.progress.values() if progress.final_week is not None]
        return clock, max([closed, *finals])


def _has_left(weeks: dict[int, tuple[float, float]], week: int, reached: int) -> bool:
    """A source holds a week open if it sent something in that week or the one before, and nothing after."""
    active = week in weeks or week - 1 in weeks
    return not active or any(later in weeks for later in range(week + 1, reached + 1))
