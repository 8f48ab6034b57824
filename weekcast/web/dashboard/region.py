"""One series: how much is about, where it is heading, and whether to believe it."""

from collections.abc import Collection

from weekcast.engine.queries.notices import concerns
from weekcast.engine.queries.recent_signals import DriverSignal, RecentSignal, RecentSignals, driver_signal
from weekcast.engine.queries.standings import level_of
from weekcast.engine.queries.track_record import track_record
from weekcast.schemas.series import Series
from weekcast.web.bulletins.sentences import peak_sentence
from weekcast.web.charts import sparkline
from weekcast.web.dashboard.nowcast_chart import nowcast_chart
from weekcast.web.dashboard.overview import chosen_stratum, chosen_target
from weekcast.web.dashboard.signals import signals_page
from weekcast.web.dashboard.visit import Visit
from weekcast.web.words.language import decimals_for
from weekcast.web.words.names import driver_name, region_meant, region_name, series_title, target_name

_SPANS = {"26": "6 months", "52": "1 year", "156": "3 years", "all": "All"}
_MOST_ALERTS, _MOST_SIGNALS, _MOST_TOPICS, _MOST_SOURCES = 5, 5, 10, 8


def region_page(visit: Visit) -> str:
    """A region without the figures asked for gets the page of its signals."""
    board, every = visit.board, visit.standings.series
    regions = {one.region for one in every}
    region = region_meant(visit.query.get("region") or every[0].region, regions)
    here = [one for one in every if one.region == region]
    target = chosen_target(visit, [one.target for one in here + every])
    groups = [one for one in here if one.target == target]
    if not groups:
        missing = f"There are no official figures of {target_name(target)} for “{region_name(region)[:80]}”"
        return signals_page(visit, f"{missing}, and so no estimate.")
    series = Series(target, region, chosen_stratum(visit, [one.stratum for one in groups]))
    span = visit.query["weeks"] if visit.query.get("weeks") in _SPANS else "52"
    nowcasts = {one.horizon: one for one in board.nowcasts.current(series)}
    now, figures = nowcasts.get(0), board.figures.as_issued(series).known()
    largest = max([figures[max(figures)], *(one.estimate for one in nowcasts.values())])
    is_whole = visit.standings.are_whole([series])
    alerts = [alert for alert in visit.alerts if concerns(board, alert, series)]
    around = [*board.geography.containing(region), *(board.settings.target(*series).signal_regions or ())]
    drivers = {
        driver_signal(one.signal, board.counts.activity, around): one.effect for one in (now.drivers if now else ())
    }
    signals, topics = _signals(visit, series, drivers)
    return visit.render(
        "region",
        series_title(series),
        series=series,
        standing=visit.standings.of(series),
        is_whole=is_whole,
        decimals=0 if is_whole else decimals_for(largest),
        unit=board.settings.target(*series).unit,
        regions=regions,
        targets=sorted({one.target for one in here}),
        groups=list(map(visit.standings.of, groups)) if any(one.stratum for one in groups) else [],
        nowcasts=nowcasts,
        figures=figures,
        unfinished=sorted(board.figures.unfinished(series).items())[-1:],
        problem=board.nowcasts.problems().get(series),
        span=span,
        spans=_SPANS,
        chart=nowcast_chart(board, series, None if span == "all" else int(span)),
        starts=board.nowcasts.intensity(series).thresholds(visit.closed).starts(),
        track=track_record(board, series),
        drivers=[(driver_name(driver), effect) for driver, effect in drivers.items()],
        alerts=visit.listed(alerts[:_MOST_ALERTS]),
        alert_count=len(alerts),
        signals=signals,
        topics=topics,
        sparkline=sparkline,
        level_of=level_of,
        peak_sentence=peak_sentence,
    )


def _signals(
    visit: Visit, series: Series, drivers: Collection[DriverSignal]
) -> tuple[list[RecentSignal], list[RecentSignal]]:
    """The signals and topics of the sources that feed the series. Those that moved it or raised an alert come first."""
    board, target = visit.board, visit.board.settings.target(*series)
    first = {
        source: {driver.signal for driver in drivers if driver.source == source}
        for source in board.counts.sources()
        if board.inputs.feeds(source, target)
    }
    for _, notice, _ in visit.listed([alert for alert in visit.news if concerns(board, alert, series)]):
        first.get(notice.source, set()).update(notice.signals)
    sources = sorted(first, key=lambda source: not first[source])[:_MOST_SOURCES]
    recent = {source: RecentSignals(board, source, series.region, visit.closed) for source in sources}
    return (
        [
            signal
            for source in sources
            for signal in recent[source].signals(max(_MOST_SIGNALS, len(first[source]) + 1), first[source])
        ],
        [topic for source in sources for topic in recent[source].topics(_MOST_TOPICS)],
    )
