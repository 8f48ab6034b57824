"""The numbers of the weekly bulletin. They are all that its page and its CSV are made from, so they can be kept."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from functools import partial

from msgspec import Struct, structs

from weekcast.engine.board.board import Board
from weekcast.engine.queries.as_of import Retrospect, complete_week
from weekcast.engine.queries.change import Published, WeeklyChange, split_change
from weekcast.engine.queries.freshness import Freshness, freshness_at_end_of
from weekcast.engine.queries.notices import Notice, concerns, current_alerts, notice_of
from weekcast.engine.queries.standings import OVERDUE_WEEKS, UNKNOWN, Standing, are_whole, severity_of
from weekcast.engine.queries.track_record import TrackRecord, track_record
from weekcast.models.contract import Estimate, History
from weekcast.models.intensity import Intensity, probability_above
from weekcast.models.leaps import Leap, newest_leap
from weekcast.models.periods import Periods, season_of, season_start
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.outputs import PROBABILITIES, Growth, Peak
from weekcast.schemas.series import Series
from weekcast.schemas.strata import shown_signal, with_stratum
from weekcast.schemas.times import WEEK_SECONDS, to_datetime
from weekcast.schemas.weeks import Calendar
from weekcast.schemas.wording import series_name

_PAST_SEASONS = 5
_LOW, _HIGH = PROBABILITIES.index(0.05), PROBABILITIES.index(0.95)


class NoFigures(WeekcastError):
    """There is nothing to make a bulletin from."""


class WeekEstimate(Struct, frozen=True):
    """An estimate with its 90% interval."""

    week: int
    value: float
    low: float
    high: float


class Season(Struct, frozen=True):
    name: str
    first_week: int
    figures: dict[int, float]


class Bulletin(Struct, frozen=True):
    """One series as of one moment."""

    target: str
    region: str
    unit: str | None
    calendar: Calendar
    as_of: float
    week: int
    """The newest complete week, which the bulletin is about."""
    estimates: list[WeekEstimate]
    """Of that week, the earlier ones whose figures are not final, and those ahead."""
    week_before: float | None
    """The estimate or figure of the week before, as it stands now."""
    notes: list[str]
    level: str | None
    level_starts: dict[str, float]
    level_probabilities: dict[str, float]
    rise_probability: float
    """That the next week's figure is above this week's estimate."""
    newest_figure: tuple[int, float]
    figures_overdue: bool
    seasons: list[Season]
    """Comparable past seasons, and last the present one."""
    change: WeeklyChange | None
    feeds: list[Freshness]
    track: TrackRecord | None
    stratum: str | None = None
    last_day: date | None = None
    """The date of the bulletin that `change` starts from. None if it starts from an estimate that none printed."""
    alerts: list[Notice] = []
    growth: Growth | None = None
    peak: Peak | None = None
    earlier_years_only: bool = False
    delay: int = 0
    """How many weeks old the newest figure usually is."""
    whole_cases: bool | None = None
    """None in a bulletin of 0.1.0, where the seasons' figures tell."""
    level_before: str | None = None
    """That of `week_before`."""
    leap: Leap | None = None

    @property
    def series(self) -> Series:
        return Series(self.target, self.region, self.stratum or "")

    @property
    def name(self) -> str:
        """The target, with its stratum."""
        return shown_signal(with_stratum(self.target, self.stratum))

    @property
    def day(self) -> date:
        return day_of(self.as_of)

    @property
    def headline(self) -> WeekEstimate:
        return next(estimate for estimate in self.estimates if estimate.week == self.week)

    @property
    def weeks_behind(self) -> int:
        """How many later weeks had ended, but lacked data."""
        return self.calendar.week_of(self.as_of) - 1 - self.week

    @property
    def figures_age(self) -> int:
        """The weeks that have ended since that of the newest figure."""
        return self.week + self.weeks_behind - self.newest_figure[0]

    @property
    def is_whole(self) -> bool:
        figures = (figure for season in self.seasons for figure in season.figures.values())
        return are_whole([self.newest_figure[1], *figures]) if self.whole_cases is None else self.whole_cases

    @property
    def standing(self) -> Standing:
        now, level = self.headline, UNKNOWN if self.earlier_years_only else self.level or UNKNOWN
        is_old = self.figures_overdue and self.figures_age - self.delay >= OVERDUE_WEEKS
        severity = severity_of(self.level_probabilities)
        return Standing(
            self.series, now.value, level, severity, self.growth, [], self.newest_figure[0], is_old, self.leap
        )


def day_of(as_of: float) -> date:
    """The day that a moment lies in, or ends."""
    return to_datetime(as_of - 1e-3).date()


def make_bulletin(board: Board, series: Series, as_of: float, earlier: Sequence[Bulletin] = ()) -> Bulletin:
    """`earlier` holds the series' recent bulletins, oldest first. The change starts from last week's newest."""
    week, model = complete_week(board, as_of), Retrospect(board, series)
    history = _history(model, week, as_of)
    last = next((one for one in reversed(earlier) if one.week == week - 1 and one.as_of < as_of), None)
    said = Published(last.headline.value, last.newest_figure[0]) if last else None
    change = split_change(model, history, week, last.as_of if last else as_of - WEEK_SECONDS, said)
    feeds = freshness_at_end_of(board, history.calendar.week_of(as_of) - 1)
    sources = {column.source for column in history.columns}
    alerts = (alert for alert in current_alerts(board, week, as_of) if concerns(board, alert, series))
    return structs.replace(
        _brief(model, history, week, as_of),
        seasons=_seasons(history, history.figures.known(), week),
        change=change,
        last_day=last.day if last and change else None,
        feeds=[feed for feed in feeds if feed.source in sources],
        track=track_record(board, series, as_of),
        alerts=[notice_of(alert, history.calendar) for alert in alerts],
    )


def brief_bulletin(board: Board, series: Series, as_of: float) -> Bulletin:
    """Without past seasons, the change, feeds, track record and alerts. It takes one run of the model, and not six."""
    week, model = complete_week(board, as_of), Retrospect(board, series)
    return _brief(model, _history(model, week, as_of), week, as_of)


def _history(model: Retrospect, week: int, as_of: float) -> History:
    history = model.history(week, as_of)
    if not history.figures.known():
        raise NoFigures(f"no figure of {series_name(model.target.series)} had been issued by {day_of(as_of)}")
    return history


def _brief(model: Retrospect, history: History, week: int, as_of: float) -> Bulletin:
    calendar, series, figures = history.calendar, model.target.series, history.figures.known()
    estimates = model.estimates(history, week)
    thresholds = Intensity(calendar, model.target, history.figures).thresholds(week)
    before = estimates[-1].estimate if -1 in estimates else figures.get(week - 1)
    return Bulletin(
        target=series.target,
        region=series.region,
        stratum=series.stratum or None,
        unit=model.target.unit,
        calendar=calendar,
        as_of=as_of,
        week=week,
        estimates=[_with_interval(estimate) for estimate in estimates.values()],
        week_before=before,
        level_before=None if before is None else thresholds.level_of(before),
        notes=list(estimates[0].notes),
        level=thresholds.level_of(estimates[0].estimate),
        level_starts=thresholds.starts(),
        level_probabilities=thresholds.probabilities(estimates[0].quantiles),
        rise_probability=round(probability_above(estimates[1].quantiles, estimates[0].estimate), 3),
        newest_figure=max(figures.items()),
        figures_overdue=model.target.due_week(max(figures)) < calendar.week_of(as_of) - 1,
        seasons=[],
        change=None,
        feeds=[],
        track=None,
        growth=estimates[0].growth,
        peak=estimates[0].peak,
        earlier_years_only=estimates[0].earlier_years_only,
        delay=model.target.delay or 0,
        whole_cases=are_whole(figures.values()),
        leap=newest_leap(history.figures),
    )


def _with_interval(estimate: Estimate) -> WeekEstimate:
    return WeekEstimate(estimate.week, estimate.estimate, estimate.quantiles[_LOW], estimate.quantiles[_HIGH])


def _seasons(history: History, figures: dict[int, float], week: int) -> list[Season]:
    calendar, periods = history.calendar, Periods(history.calendar, history.target)
    start = season_start(
        calendar, history.target, {w: value for w, value in figures.items() if not periods.excluded(w)}
    )

    first_week = partial(calendar.season_begun, start=start)
    seasons: dict[int, dict[int, float]] = defaultdict(dict, {first_week(week): {}})
    for past, value in sorted(figures.items()):
        comparable = periods.definition(past) == periods.definition(week)
        if comparable and (past >= first_week(week) or not periods.excluded(past)):
            seasons[first_week(past)][past] = value
    newest = sorted(seasons)[-_PAST_SEASONS - 1 :]
    return [Season(season_of(calendar, start, first), first, seasons[first]) for first in newest]
