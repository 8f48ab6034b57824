"""`feed_outage`: a source has gone silent, or its volume has collapsed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf
from statistics import median
from typing import Any

from weekcast.engine.alerting.episodes import Episode, Review, rounded, usual
from weekcast.engine.alerting.evidence.course import Course
from weekcast.engine.board.collapses import Collapses, collapsed_weeks
from weekcast.engine.board.counts import Counts
from weekcast.engine.board.week_closing import WeekClosing
from weekcast.schemas.outputs import Alert
from weekcast.schemas.regions import ALL
from weekcast.schemas.settings import Settings
from weekcast.schemas.sources import kind_of
from weekcast.schemas.times import DAY_SECONDS, HOUR_SECONDS, WEEK_SECONDS, format_time, parse_time
from weekcast.schemas.wording import amount, duration

_USUAL_WEEKS = 8
_MEAN_GAPS, _USUAL_PAUSES = 20, 3
_LEAST_RECORDS = 30
_LEAST_ELAPSED = 0.3
_HOLDING_LENIENCY = 2.0
_LAST_EVENT = "last_event"
_MISSING = "Weeks without data count as missing, not as zero."


@dataclass(frozen=True)
class _Outage(Episode):
    """Silences and collapsed weeks that follow one another."""

    present: Episode | None = None
    """The silence or the collapsed week that is still going on."""

    def relapse(self, last: int) -> Episode | None:
        """A new silence is a new outage. The week in which a source came back is low, and is none."""
        present = self.present
        return present if present and (_LAST_EVENT in present.evidence or present.first > last + 1) else None


class OutageWatch:
    def __init__(self, settings: Settings, counts: Counts, collapses: Collapses, closing: WeekClosing) -> None:
        self._calendar, self._counts, self._closing = settings.calendar, counts, closing
        self._least_seconds = settings.alerts.silence_hours * HOUR_SECONDS
        self._collapses = collapses
        self._seen: dict[str, tuple[int, int, float]] = {}

    def reviews(self, closed: int) -> Iterator[Review]:
        # Within an open week, only a tick shows that time has passed. When files are loaded, one may simply end
        # earlier than another, which is no outage.
        clock = self._closing.clock or 0.0
        ticks = [one.tick for one in self._closing.progress.values() if one.tick and self._closing.settled]
        now = max([min(clock, self._calendar.end(closed)), *ticks])
        for source, versions in sorted(self._counts.versions.items()):
            if self._seen.get(source) != (state := (sum(versions.values()), closed, now // 600)):
                self._seen[source] = state
                activity = sorted(
                    (week, *one) for week, one in self._counts.activity[source].items() if one[1] <= clock
                )
                if activity:
                    yield self._review(source, activity, closed, now)

    def _review(self, source: str, activity: list[tuple[int, float, float]], closed: int, now: float) -> Review:
        """`activity` holds each week in which the source sent something, how much, and when it last did."""
        ends = [*(self._calendar.start(week) for week, _, _ in activity[1:]), max(now, activity[-1][2])]
        pauses = [end - newest for end, (_, _, newest) in zip(ends, activity, strict=True)]
        volumes = self._whole_volumes(source, activity, _usual(pauses[-_USUAL_WEEKS - 1 : -1]), closed, ends[-1])
        found = [
            *self._silences(source, activity, pauses),
            *(self._collapse(source, week, volumes[week], n) for week, n in collapsed_weeks(source, volumes).items()),
        ]
        newest, newest_judged = format_time(activity[-1][2]), max(volumes, default=None)
        going_on = [one for one in found if one.evidence.get(_LAST_EVENT) == newest]
        going_on += [one for one in found if _LAST_EVENT not in one.evidence and one.first == newest_judged]
        episodes: list[_Outage] = []
        for one in sorted(found, key=lambda one: one.first):
            if episodes and one.first <= episodes[-1].weeks.stop:
                weeks = range(episodes[-1].first, max(episodes[-1].weeks.stop, one.weeks.stop))
                episodes[-1] = replace(episodes[-1], weeks=weeks)
            else:
                episodes.append(replace(_Outage(**vars(one)), witnessed=one.first > closed, ends=closed))
            if going_on and one is going_on[0]:
                episodes[-1] = replace(episodes[-1], ends=closed + 1, present=one)
        low = collapsed_weeks(source, volumes, _HOLDING_LENIENCY)

        def is_back(alert: Alert) -> bool:
            return parse_time(alert.evidence.get(_LAST_EVENT, newest)) < parse_time(newest)

        def details(alert: Alert, until: int) -> dict[str, Any]:
            first, sent = self._calendar.parse(alert.week), self._collapses.volumes(source)
            weeks = range(activity[0][0], min(until, closed + 1) + 1)
            before = [sent[week] for week in range(first - _USUAL_WEEKS, first) if week in sent]
            expected = dict.fromkeys(weeks, median(before)) if before else {}
            course = Course({week: sent.get(week, 0.0) for week in weeks}, expected)
            return {"history": course.history(self._calendar, first, until)}

        return Review("feed_outage", source, episodes, lambda region, signals, week: week in low, is_back, details)

    def _whole_volumes(
        self, source: str, activity: list[tuple[int, float, float]], pause: float, closed: int, now: float
    ) -> dict[int, float]:
        """The volume of each week that can be judged. One that is not over is scaled up to a whole week."""
        is_text, sent = kind_of(source).counts_texts, self._collapses.volumes(source)
        last = closed + (is_text and pause <= HOUR_SECONDS)
        # Other sources come in late batches, so for them an empty week is a matter of silence.
        weeks = [week for week in range(activity[0][0], last + 1) if is_text or week in sent]
        volumes = {week: sent.get(week, 0.0) for week in weeks}
        for week in weeks[-2:]:
            elapsed = (now - self._calendar.start(week) + 1) / max(WEEK_SECONDS - pause, 1)
            if elapsed < _LEAST_ELAPSED:
                del volumes[week]
            elif elapsed < 1:
                volumes[week] /= elapsed
        return volumes

    def _silences(
        self, source: str, activity: list[tuple[int, float, float]], pauses: list[float]
    ) -> Iterator[Episode]:
        for i, (_, _, newest) in enumerate(activity):
            if pauses[i] <= self._least_seconds or (i and pauses[i] == pauses[i - 1]):
                continue
            if i == 0 and not (kind_of(source).counts_texts and len(activity) == 1 and self._closing.live):
                continue
            earliest = max(i - _USUAL_WEEKS, 0)
            pause, patience = _usual(pauses[earliest:i]), self._least_seconds
            if pause > HOUR_SECONDS or i == 0:
                patience = max(patience, pause + DAY_SECONDS, _USUAL_PAUSES * pause)
            if kind_of(source).counts_texts:
                records = sum(size for _, size, _ in activity[earliest : i + 1])
                span = newest - self._calendar.start(activity[earliest][0])
                patience = max(patience, _MEAN_GAPS * span / records) if records >= _LEAST_RECORDS else inf
            if pauses[i] >= patience:
                first = self._calendar.week_of(newest + max(pause, self._least_seconds))
                last = max(first, self._calendar.week_of(newest + pauses[i] - 1))
                message = f"The source {source} has sent nothing dated after {format_time(newest)}"
                message += f" for at least {duration(patience)}. {_MISSING}"
                evidence = {_LAST_EVENT: format_time(newest), "silent_hours": round(patience / HOUR_SECONDS)}
                yield Episode(ALL, first, [source], message, evidence, range(first, last + 1), [source])

    def _collapse(self, source: str, week: int, volume: float, expected: float) -> Episode:
        message = f"{self._calendar.label(week)}: the volume of the source {source} fell to {amount(volume)} a week"
        message += f", where {usual(expected)}."
        if not kind_of(source).ready_made:
            message += " Such weeks count as missing."
        evidence = {"observed": rounded(volume), "expected": rounded(expected)}
        return Episode(ALL, week, [source], message, evidence, range(week, week + 1), [source])


def _usual(pauses: Sequence[float]) -> float:
    """How long the source usually stops before its week ends: a day for daily data, a week for weekly."""
    return median(pauses) if pauses else 0.0
