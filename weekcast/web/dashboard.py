"""The dashboard: one page, with no script and no outside file."""

from collections import Counter
from collections.abc import Mapping
from functools import partial
from itertools import accumulate
from typing import NamedTuple
from urllib.parse import urlencode

from weekcast.engine.board.board import Board
from weekcast.engine.board.counts import shown_source
from weekcast.engine.queries.freshness import freshness
from weekcast.engine.queries.recent_signals import RecentSignal, RecentSignals
from weekcast.engine.queries.track_record import track_record
from weekcast.schemas.outputs import Alert, Nowcast
from weekcast.schemas.regions import ALL, normal_region
from weekcast.schemas.series import Series
from weekcast.schemas.strata import normal_stratum
from weekcast.schemas.wording import series_name
from weekcast.web.charts import sparkline
from weekcast.web.nowcast_chart import nowcast_chart
from weekcast.web.pages import render
from weekcast.web.status import Source, records_read, reference_time

_SPANS = {"26": "6 months", "52": "1 year", "156": "3 years", "all": "All"}
_USUAL_SPAN = "52"
_MOST_ALERTS, _MOST_SIGNALS, _MOST_TOPICS, _MOST_SOURCES = 10, 5, 10, 8
_RECENT_WEEKS, _DOWNLOADED_WEEKS = 4, 13


class _Overview(NamedTuple):
    """A series in the table of all."""

    nowcast: Nowcast
    level: str | None
    alerts: int


def dashboard(source: Source, query: Mapping[str, str], now: float) -> str:
    """The page for the query's `target`, `region` and `weeks`. With `refresh`, the browser reloads it each minute."""
    board = source.board
    calendar, moment = board.settings.calendar, reference_time(board, now)
    closed = calendar.week_of(moment) - 1 if board.closing.closed is None else board.closing.closed
    every = board.figures.series()
    target, region, stratum = series = _chosen(every, query)
    span = query["weeks"] if query.get("weeks") in _SPANS else _USUAL_SPAN
    state = {"target": target, "region": region, "stratum": stratum, "weeks": span}
    state |= {"refresh": "on"} if query.get("refresh") else {}
    nowcasts = {one.horizon: one for one in board.nowcasts.current(series)}
    figures = board.figures.as_issued(series).known() if series in every else {}
    standing = sorted(board.alerts.standing(), key=lambda alert: alert.week, reverse=True)
    recent = [alert for alert in standing if alert.week > calendar.label(closed - _RECENT_WEEKS)]
    alerts = [alert for alert in standing if board.geography.nested(alert.region, region)]
    signals, topics = _signals(board, series, closed, nowcasts.get(0))
    return render(
        "dashboard.html",
        title=series_name(series) if target else "weekcast",
        link=lambda **changes: "?" + urlencode(state | changes),
        counts_link=partial(_counts_link, calendar.label(closed - _DOWNLOADED_WEEKS + 1)),
        sparkline=sparkline,
        level_of=_median_level,
        state=state,
        spans=_SPANS,
        calendar=calendar,
        closing=board.closing,
        moment=moment,
        targets=sorted({one.target for one in every}),
        regions=_regions(board, every, closed, region),
        strata=[one.stratum for one in every if one[:2] == series[:2]],
        nowcasts=nowcasts,
        figures=figures,
        unit=board.settings.target(*series).unit,
        problem=board.nowcasts.problems().get(series),
        chart=nowcast_chart(board, series, None if span == "all" else int(span)) if figures else None,
        track=track_record(board, series) if figures else None,
        alerts=alerts[:_MOST_ALERTS],
        alert_count=len(alerts),
        recent_alerts=sum(board.geography.nested(alert.region, region) for alert in recent),
        recent_weeks=_RECENT_WEEKS,
        signals=signals,
        topics=topics,
        overview=_overview(board, target, recent),
        feeds=freshness(board, moment),
        status=source.status(),
        records=records_read(board),
        rejected=board.rejected().most_common(),
    )


def _chosen(every: list[Series], query: Mapping[str, str]) -> Series:
    """What the query leaves open is filled in from the first series that fits, a whole before its parts."""
    target, region = query.get("target"), query.get("region") and normal_region(query["region"])
    fitting = [
        series for series in every if target in (None, "", series.target) and region in (None, "", series.region)
    ]
    first = min(
        fitting or every, key=lambda one: (one.target, one.region != ALL, len(one.region) > 2), default=Series("", ALL)
    )
    wanted = Series(target or first.target, region or first.region, normal_stratum(query.get("stratum")) or "")
    return wanted if wanted in every else next((one for one in every if one[:2] == wanted[:2]), wanted)


def _regions(board: Board, every: list[Series], closed: int, chosen: str) -> list[str]:
    """Those with official figures, and those with recent counts."""
    counts, weeks = board.counts, (closed, closed + 1)
    counted = {region for source in counts.activity for week in weeks for region in counts.week(source, week) if region}
    return [ALL, *sorted(({one.region for one in every} | counted | {chosen}) - {ALL})]


def _signals(
    board: Board, series: Series, closed: int, nowcast: Nowcast | None
) -> tuple[list[RecentSignal], list[RecentSignal]]:
    """The signals and the topics of the sources that feed the series, those that moved its estimate first."""
    target, drivers = board.settings.target(*series), [driver.signal for driver in nowcast.drivers] if nowcast else []
    moved = {
        source: {name.removeprefix(f"{source}:").removeprefix(f"{series.region}:") for name in drivers} - set(drivers)
        for source in sorted(board.counts.activity)
        if board.inputs.feeds(source, target)
    }
    sources = sorted(moved, key=lambda source: not moved[source])[:_MOST_SOURCES]
    recent = {source: RecentSignals(board, source, series.region, closed) for source in sources}
    return (
        [signal for source in sources for signal in recent[source].signals(_MOST_SIGNALS, moved[source])],
        [topic for source in sources for topic in recent[source].topics(_MOST_TOPICS)],
    )


def _counts_link(first_week: str, signal: RecentSignal) -> str:
    return "counts.csv?" + urlencode(
        {"source": shown_source(signal.source), "region": signal.region, "from": first_week}
    )


def _overview(board: Board, target: str, recent: list[Alert]) -> list[_Overview]:
    alerts = Counter(alert.region for alert in recent)
    newest = [one for one in board.nowcasts.current() if one.horizon == 0 and one.target == target]
    return [_Overview(one, _median_level(one), alerts[one.region]) for one in newest]


def _median_level(nowcast: Nowcast) -> str | None:
    """The level that the estimate lies in."""
    below = accumulate(nowcast.levels.values())
    return next((name for name, share in zip(nowcast.levels, below, strict=True) if share >= 0.5), None)
