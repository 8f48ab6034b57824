"""The numbers of the weekly bulletin. They are all that its page and its CSV are made from, so they can be kept."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from functools import partial

from msgspec import Struct, structs

from weekcast.engine.board.board import Board
from weekcast.engine.queries.as_of import Retrospect, complete_week
from weekcast.engine.queries.change import Published, WeeklyChange, split_change
from weekcast.engine.queries.freshness import Freshness, freshness_at_end_of
from weekcast.engine.queries.track_record import TrackRecord, track_record
from weekcast.models.contract import Estimate, History
from weekcast.models.intensity import Intensity, probability_above
from weekcast.models.periods import Periods, season_of, season_start
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.outputs import PROBABILITIES
from weekcast.schemas.series import Series
from weekcast.schemas.strata import shown_signal, with_stratum
from weekcast.schemas.times import WEEK_SECONDS, format_time, to_datetime
from weekcast.schemas.weeks import Calendar
from weekcast.schemas.wording import series_name

COLUMNS = ("date", "target", "region", "section", "item", "week", "value", "low_90", "high_90", "unit", "note")
_PAST_SEASONS = 5
_LOW, _HIGH = PROBABILITIES.index(0.05), PROBABILITIES.index(0.95)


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


def day_of(as_of: float) -> date:
    """The day that a moment lies in, or ends."""
    return to_datetime(as_of - 1e-3).date()


def make_bulletin(board: Board, series: Series, as_of: float, earlier: Sequence[Bulletin] = ()) -> Bulletin:
    """`earlier` holds the series' recent bulletins, oldest first. The change starts from last week's newest."""
    calendar, week, model = board.settings.calendar, complete_week(board, as_of), Retrospect(board, series)
    history = model.history(week, as_of)
    figures = history.figures.known()
    if not figures:
        raise WeekcastError(f"no figure of {series_name(series)} had been issued by {day_of(as_of)}")
    last = next((one for one in reversed(earlier) if one.week == week - 1 and one.as_of < as_of), None)
    said = Published(last.headline.value, last.newest_figure[0]) if last else None
    change = split_change(model, history, week, last.as_of if last else as_of - WEEK_SECONDS, said)
    estimates = model.estimates(history, week)
    thresholds = Intensity(calendar, model.target, history.figures).thresholds(week)
    feeds = freshness_at_end_of(board, calendar.week_of(as_of) - 1)
    sources = {column.source for column in history.columns}
    return Bulletin(
        target=series.target,
        region=series.region,
        stratum=series.stratum or None,
        unit=model.target.unit,
        calendar=calendar,
        as_of=as_of,
        week=week,
        estimates=[_with_interval(estimate) for estimate in estimates.values()],
        week_before=estimates[-1].estimate if -1 in estimates else figures.get(week - 1),
        notes=list(estimates[0].notes),
        level=thresholds.level_of(estimates[0].estimate),
        level_starts=thresholds.starts(),
        level_probabilities=thresholds.probabilities(estimates[0].quantiles),
        rise_probability=round(probability_above(estimates[1].quantiles, estimates[0].estimate), 3),
        newest_figure=max(figures.items()),
        figures_overdue=model.target.due_week(max(figures)) < calendar.week_of(as_of) - 1,
        seasons=_seasons(history, figures, week),
        change=change,
        feeds=[feed for feed in feeds if feed.source in sources],
        track=track_record(board, series, as_of),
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


def bulletin_rows(bulletin: Bulletin) -> Iterator[tuple[object, ...]]:
    """Every number of the bulletin, as rows of `COLUMNS`."""
    for section, item, week, cells in _entries(bulletin):
        place = (bulletin.day.isoformat(), bulletin.name, bulletin.region, section, item)
        yield *place, None if week is None else bulletin.calendar.label(week), *map(cells.get, COLUMNS[6:])


def _entries(bulletin: Bulletin) -> Iterator[tuple[str, str, int | None, Mapping[str, object]]]:
    week = bulletin.week

    def amount(value: float, **more: object) -> dict[str, object]:
        return {"value": float(f"{value:.9g}"), "unit": bulletin.unit, **more}

    for one in bulletin.estimates:
        item = "this week" if one.week == week else "earlier week" if one.week < week else "forecast"
        note = "complete" if one.week <= week else "not complete"
        yield "estimate", item, one.week, amount(one.value, low_90=one.low, high_90=one.high, note=note)
    yield from (("estimate", "note", week, {"note": note}) for note in bulletin.notes)
    yield "level", "this week", week, {"note": bulletin.level or "unknown"}
    yield from (("level start", name, week, amount(start)) for name, start in bulletin.level_starts.items())
    yield from (("probability", name, week, {"value": p}) for name, p in bulletin.level_probabilities.items())
    yield "probability", "rise", week + 1, {"value": bulletin.rise_probability}
    for name, value in structs.asdict(bulletin.change).items() if bulletin.change else ():
        yield "change", name.replace("_", " "), week - (name == "previous"), amount(value)
    newest_week, newest = bulletin.newest_figure
    yield "feed", "official", newest_week, amount(newest, note="late" if bulletin.figures_overdue else "current")
    for feed in bulletin.feeds:
        note = f"{feed.state}, up to {format_time(feed.reaches)}"
        yield "feed", feed.source, bulletin.calendar.week_of(feed.newest), {"note": note}
    if track := bulletin.track:
        span = f"{track.first_week} to {track.last_week}"
        yield "track record", "weeks", None, {"value": track.weeks, "note": span}
        yield "track record", "mean error", None, amount(track.mean_error)
        yield "track record", "mean error of repeating the newest figure", None, amount(track.persistence_error)
        yield "track record", "share inside the 90% interval", None, {"value": round(track.coverage_90, 3)}
    for season in bulletin.seasons:
        yield from (("official", season.name, past, amount(value)) for past, value in season.figures.items())
