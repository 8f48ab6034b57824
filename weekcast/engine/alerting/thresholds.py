"""`epidemic_threshold`: the nowcast is likely to lie above the epidemic threshold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from weekcast.engine.alerting.episodes import Episode, Review, place
from weekcast.engine.alerting.evidence.course import Course
from weekcast.engine.board.figures import FigureBook
from weekcast.engine.board.scheduling import Nowcasts
from weekcast.models.contract import Figures
from weekcast.models.intensity import BASELINE
from weekcast.models.periods import Periods
from weekcast.schemas.outputs import Alert, Nowcast
from weekcast.schemas.series import Series
from weekcast.schemas.settings import Settings
from weekcast.schemas.sources import OFFICIAL
from weekcast.schemas.strata import shown_signal, split_stratum, with_stratum
from weekcast.schemas.times import parse_time
from weekcast.schemas.wording import amount, chance

_HOLDING_SHARE = 0.4
_RUNNING_PROBABILITY = 0.9
_QUIET_WEEKS = 4
_CORRECTED_SHARE = 2 / 3


@dataclass(frozen=True)
class _Judged:
    figures: Figures
    revisions: list[str]
    episodes: list[Episode]
    elevated: set[int]


class ThresholdWatch:
    """Judges each week's closing nowcast, which rests on what was known then, and the running week if it is clear."""

    def __init__(self, settings: Settings, figures: FigureBook, nowcasts: Nowcasts) -> None:
        self._settings, self._figures, self._nowcasts = settings, figures, nowcasts
        self._judged: dict[Series, _Judged] | None = None

    def reviews(self, closed: int) -> Iterator[Review]:
        before = self._judged or {}
        judged = {series: self._judge(series, before.get(series)) for series in self._figures.series()}
        changed = self._judged is None or list(map(id, before.values())) != list(map(id, judged.values()))
        self._judged = judged

        def holds(region: str, signals: Sequence[str], week: int) -> bool:
            target, stratum = split_stratum(signals[0])
            one = judged.get(Series(target, region, stratum))
            return one is not None and not one.elevated.isdisjoint((week - 1, week))

        if changed:
            episodes = sorted((one for own in judged.values() for one in own.episodes), key=lambda one: one.first)
            yield Review("epidemic_threshold", OFFICIAL, episodes, holds, details=self._details)

    def _details(self, alert: Alert, until: int) -> dict[str, Any]:
        """The figures that were out when the week `until` ended."""
        calendar, series = self._settings.calendar, Series(alert.signals[0], alert.region, alert.stratum or "")
        if series not in (self._judged or ()):
            return {}
        first, known = calendar.parse(alert.week), self._figures.as_issued(series).known(calendar.end(until))
        course = Course(known)
        details = {"history": course.history(calendar, first, until)}
        # The estimate rested on the newest figure of its time.
        return details | {"hints": list(course.gap_hints(max(known, default=first)))} if until == first else details

    def _judge(self, series: Series, before: _Judged | None) -> _Judged:
        figures, current = self._figures.as_issued(series), self._nowcasts.current(series)
        revisions = [nowcast.id for nowcast in current]
        if before and before.figures is figures and before.revisions == revisions:
            return before
        calendar, needed = self._settings.calendar, self._settings.alerts.epidemic_probability
        periods, judged = Periods(calendar, self._settings.target(*series)), _Judged(figures, revisions, [], set())
        is_revised = len(figures.known()) < len(figures.week)
        newest = min((_probability(one) for one in current if one.horizon in (0, 1)), default=0.0)
        for nowcast in [*self._nowcasts.track(series), *(one for one in current if one.horizon == 1)]:
            week, probability = calendar.parse(nowcast.week), _probability(nowcast)
            if probability < _HOLDING_SHARE * needed or periods.excluded(week):
                continue
            as_of = parse_time(nowcast.as_of)
            threshold = self._nowcasts.intensity(series).thresholds(week, as_of).epidemic
            if threshold is None or (is_revised and nowcast.complete and _was_misled(figures, as_of, threshold)):
                continue
            judged.elevated.add(week)
            last = judged.episodes[-1] if judged.episodes else None
            if last and week - last.weeks[-1] <= _QUIET_WEEKS + 1:
                judged.episodes[-1] = replace(last, weeks=range(last.weeks.start, week + 1), ends=_ending(week))
            elif probability >= needed and (nowcast.complete or newest >= _RUNNING_PROBABILITY):
                judged.episodes.append(_episode(nowcast, week, threshold))
        return judged


def _ending(last: int) -> int:
    return last + _QUIET_WEEKS + 1


def _probability(nowcast: Nowcast) -> float:
    """An estimate that rests on earlier years alone says nothing of this one, and raises nothing."""
    return 0.0 if nowcast.earlier_years_only else round(1 - nowcast.levels.get(BASELINE, 1.0), 3)


def _was_misled(figures: Figures, as_of: float, threshold: float) -> bool:
    """Whether the newest figure known then has since been corrected to much less, and to below the threshold."""
    known = int(np.searchsorted(figures.issued, as_of, side="right"))
    if not known:
        return False
    issues = np.flatnonzero(figures.week == figures.week[:known].max())
    then, now = figures.value[issues[issues < known][-1]], figures.value[issues[-1]]
    return bool(now < min(_CORRECTED_SHARE * then, threshold))


def _episode(nowcast: Nowcast, week: int, threshold: float) -> Episode:
    probability, low, high = _probability(nowcast), nowcast.quantiles["0.05"], nowcast.quantiles["0.95"]
    key = with_stratum(nowcast.target, nowcast.stratum)
    message = (
        f"{nowcast.week}: {shown_signal(key)}{place(nowcast.region)} is above its epidemic threshold of "
        f"{amount(threshold)} with a probability of {chance(probability)}. The estimate is "
        f"{f'{amount(nowcast.estimate)} {nowcast.unit or str()}'.strip()}"
    )
    message += f", with a 90% interval of {amount(low)} to {amount(high)}." if amount(low) != amount(high) else "."
    evidence = {
        "threshold": threshold,
        "probability": probability,
        "estimate": nowcast.estimate,
        "interval": [low, high],
        "levels": nowcast.levels,
    }
    weeks = range(week - _QUIET_WEEKS, week + 1)
    return Episode(
        nowcast.region,
        week,
        [nowcast.target],
        message,
        evidence,
        weeks,
        [key],
        stratum=nowcast.stratum,
        ends=_ending(week),
    )
