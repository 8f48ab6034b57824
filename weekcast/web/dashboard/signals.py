"""Explore the counts: any source, region and signal, over any period."""

from collections.abc import Callable, Mapping
from functools import partial
from math import log

from weekcast.engine.queries.exploring import SourceCounts
from weekcast.schemas.errors import BadValue
from weekcast.schemas.regions import ALL, country_of
from weekcast.schemas.sources import POST, TOPIC, kind_of, own_name, shown_source
from weekcast.schemas.strata import split_stratum
from weekcast.schemas.times import parse_time
from weekcast.web.charts import chart, for_any_screen, sparkline
from weekcast.web.charts.layers import BLUE, Line
from weekcast.web.dashboard.visit import SIGNALS, NotFound, Visit
from weekcast.web.maps.drawing import Area, draw_map
from weekcast.web.maps.standings import LegendEntry, ShadedMap
from weekcast.web.words import ENGLISH
from weekcast.web.words.names import folded, region_meant, region_name, signal_name, source_name

_ROWS, _MOST_REGIONS, _MOST_NEWS, _SHADES = 25, 15, 3, 5
_PERIODS = {"3 months": 13, "6 months": 26, "1 year": 52, "3 years": 156}
_USUAL_WEEKS = 26


def signals_page(visit: Visit, remark: str = "") -> str:
    """By default it shows the last half year that the source has, whenever that was."""
    sources, calendar = visit.board.counts.sources(), visit.calendar
    if not sources:
        return visit.render("signals", "Signals", remark=remark, source=None)
    source = visit.query.get("source", POST if POST in sources else sources[0])
    if source not in sources:
        raise NotFound(f"No source called “{source[:80]}” has sent anything.")
    activity = visit.board.counts.activity[source]
    sent = range(min(activity), max(activity) + 1)
    counts = SourceCounts(visit.board, source, _period(visit, sent))
    weeks, regions = counts.weeks, counts.regions() | {ALL}
    region = region_meant(visit.query.get("region", ALL), regions)
    sizes = counts.by_signal(region)
    signal = visit.query.get("signal") or next((name for name in sizes if not name.startswith(TOPIC)), ALL)
    wanted = folded(visit.query.get("words", ""))
    page = visit.paged([name for name in sizes if not wanted or wanted in folded(signal_name(source, name))], _ROWS)
    places = _places(visit, counts.by_region(signal), region)
    line = Line("", weeks, counts.weekly(region, signal), BLUE)
    title = f"{signal_name(source, signal)} · {region_name(region)}"

    def link(**changes: object) -> str:
        chosen = {"source": source, "region": region, "signal": signal} | {"page": None}
        return visit.link(SIGNALS, **(visit.query | chosen | changes))

    starts = {label: max(sent[-1] + 1 - length, sent[0]) for label, length in _PERIODS.items() if length < len(sent)}
    return visit.render(
        "signals",
        f"{source_name(source)} · {region_name(region)}",
        remark=remark,
        source=source,
        sources=sources,
        region=region,
        regions=regions | {region},
        signal=signal,
        weeks=weeks,
        periods={label: range(start, sent.stop) for label, start in (starts | {"All": sent.start}).items()},
        link=link,
        chart=for_any_screen(partial(chart, title, [line], y_label="In a week", x_label="", calendar=calendar)),
        page=page,
        rows=[(name, sizes[name], counts.weekly(region, name)) for name in page.items],
        measure="Mean" if kind_of(source).ready_made else "Total",
        map=_map(title, places, lambda code: link(region=code)) if places else None,
        places=list(places.items())[:_MOST_REGIONS],
        download=_download(visit, source, region, signal, weeks),
        news=visit.listed(visit.news[:_MOST_NEWS]),
        sparkline=sparkline,
    )


def _download(visit: Visit, source: str, region: str, key: str, weeks: range) -> dict[str, str]:
    """The query for the chart's numbers. The table of counts puts a page's project before its name."""
    signal, stratum = split_stratum(f"{own_name(source)}/{key}" if kind_of(source).counts_pages else key)
    chosen = {"source": shown_source(source), "region": region, "signal": signal, "stratum": stratum or ALL}
    return chosen | {"from": visit.calendar.label(weeks[0]), "to": visit.calendar.label(weeks[-1])}


def _period(visit: Visit, sent: range) -> range:
    """The weeks from the query's `from` to its `to`, which are days or weeks, as far as the source reaches."""
    calendar = visit.calendar
    first, last = (
        None if text is None else calendar.parse(text) if "W" in text.upper() else calendar.week_of(parse_time(text))
        for text in map(visit.query.get, ("from", "to"))
    )
    if first is not None and last is not None and first > last:
        raise BadValue("the period ends before it starts")
    last = sent[-1] if last is None else min(max(last, sent[0]), sent[-1])
    first = last - _USUAL_WEEKS + 1 if first is None else first
    return range(min(max(first, sent[0]), last), last + 1)


def _places(visit: Visit, sizes: Mapping[str, float], region: str) -> dict[str, float]:
    """The regions to compare: those directly inside the chosen one or, if it has none, those beside it."""
    geography = visit.board.geography
    for whole in (region, country_of(region) or ALL, ALL):
        inside = {code: size for code, size in sizes.items() if code != whole and whole in geography.containing(code)}
        upper = {code: size for code, size in inside.items() if country_of(code) not in inside.keys() - {code}}
        if found := upper if len(upper) > 1 else {code: size for code, size in inside.items() if code not in upper}:
            return found
    return {}


def _map(title: str, sizes: Mapping[str, float], link: Callable[[str], str]) -> ShadedMap:
    """Shades rise in equal steps of the logarithm, since a few regions have most of the posts."""
    top, least = max(sizes.values()), min((size for size in sizes.values() if size > 0), default=1.0)
    steps = {
        code: min(int(_SHADES * log(size / least) / log(top / least)), _SHADES - 1) if size > least else 0
        for code, size in sizes.items()
    }
    areas = {
        code: Area(region_name(code), f"amount-{steps[code]}", ENGLISH.number(size), link(code))
        for code, size in sizes.items()
    }
    keys = []
    for step in sorted(set(steps.values()), reverse=True):
        within = [size for code, size in sizes.items() if steps[code] == step]
        keys.append(LegendEntry(f"amount-{step}", ENGLISH.between(min(within), max(within)), 0))
    return ShadedMap(title, draw_map(title, areas), keys)
