"""Take back what should never have been counted: a region, source or target, or a clock that ran ahead."""

from dataclasses import dataclass

from weekcast.engine.counting.counter_state import CounterState
from weekcast.schemas.regions import normal_region
from weekcast.schemas.series import Series
from weekcast.schemas.settings import Settings
from weekcast.schemas.sources import OFFICIAL, shown_source
from weekcast.schemas.times import DAY_SECONDS, WEEK_SECONDS
from weekcast.schemas.wording import series_name


@dataclass(frozen=True)
class Unwanted:
    """What fits every field that is given. A source is named in full, or as the table of counts names it."""

    region: str | None = None
    source: str | None = None
    target: str | None = None

    def has_counts(self, source: str, region: str) -> bool:
        return self.target is None and self.source in (None, source, shown_source(source)) and self._is_in(region)

    def has_series(self, series: Series) -> bool:
        return self.target in (None, series.target) and self.source in (None, OFFICIAL) and self._is_in(series.region)

    def _is_in(self, region: str) -> bool:
        return self.region is None or normal_region(self.region) == normal_region(region)


def drop(state: CounterState, unwanted: Unwanted) -> set[str]:
    """Remove the counts and figures, and name the sources and series that lost some."""
    sources = state.texts.drop(unwanted.has_counts) | state.series.drop(unwanted.has_counts)
    where = f" in {normal_region(unwanted.region)}" if unwanted.region else ""
    return {source + where for source in sources} | set(map(series_name, state.officials.drop(unwanted.has_series)))


def put_clock_back(state: CounterState, settings: Settings, moment: float, now: float) -> None:
    """Forget the ticks after `moment`. If the machine's clock had run ahead of `now`, reopen the recent weeks."""
    progress, calendar = state.progress, settings.calendar
    if progress.tick is not None:
        progress.tick = min(progress.tick, moment)
    if progress.final_week is not None:
        progress.final_week = min(progress.final_week, calendar.week_of(moment) - 1)
    if progress.through > now + DAY_SECONDS:
        first = calendar.week_of(now - settings.retention_weeks * WEEK_SECONDS)
        for bucket in state.seen.forgotten():
            if bucket[1] >= first:
                state.texts.reopen(bucket, now)
    progress.arrived, progress.through = min(progress.arrived, now), min(progress.through, now)
