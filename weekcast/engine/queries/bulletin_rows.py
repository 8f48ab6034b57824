"""A bulletin's numbers as a table with one number a row."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import structs

from weekcast.engine.queries.bulletin import Bulletin
from weekcast.engine.queries.national import NationalBulletin
from weekcast.engine.queries.notices import Notice
from weekcast.schemas.strata import shown_signal, with_stratum
from weekcast.schemas.times import format_time

COLUMNS = ("date", "target", "region", "section", "item", "week", "value", "low_90", "high_90", "unit", "note")

Row = tuple[object, ...]


def bulletin_rows(bulletin: Bulletin) -> Iterator[Row]:
    """Every number of the bulletin, as rows of `COLUMNS`."""
    for section, item, week, cells in (*_entries(bulletin), *_outlook(bulletin)):
        place = (bulletin.day.isoformat(), bulletin.name, bulletin.region, section, item)
        yield *place, None if week is None else bulletin.calendar.label(week), *map(cells.get, COLUMNS[6:])
    yield from _alert_rows(bulletin, bulletin.alerts)


def national_rows(bulletin: NationalBulletin) -> Iterator[Row]:
    for part in bulletin.parts:
        yield from bulletin_rows(part)
    yield from _alert_rows(bulletin.parts[0], bulletin.alerts)


def _alert_rows(bulletin: Bulletin, alerts: Sequence[Notice]) -> Iterator[Row]:
    for alert in alerts:
        signals = "; ".join(shown_signal(with_stratum(signal, alert.stratum)) for signal in alert.signals)
        note = f"{alert.source}: {signals}" + ("" if alert.expected is None else f", against {alert.expected:g}")
        place = (bulletin.day.isoformat(), bulletin.target, alert.region, "alert", alert.kind)
        yield *place, bulletin.calendar.label(alert.week), alert.observed, None, None, None, note


def _outlook(bulletin: Bulletin) -> Iterator[tuple[str, str, int | None, Mapping[str, object]]]:
    week, growth, peak = bulletin.week, bulletin.growth, bulletin.peak
    if growth:
        yield "growth", "weekly rate", week, {"value": growth.rate, "low_90": growth.low, "high_90": growth.high}
        yield "growth", "chance of rising", week, {"value": growth.rising}
        if growth.rt is not None:
            yield "growth", "Rt", week, {"value": growth.rt, "low_90": growth.rt_low, "high_90": growth.rt_high}
    if peak:
        height = {"value": peak.height, "low_90": peak.low, "high_90": peak.high, "unit": bulletin.unit}
        weeks = {"note": f"{peak.earliest} to {peak.latest}"}
        yield "peak", "height", bulletin.calendar.parse(peak.week), height | weeks
        yield "peak", "chance that it has passed", week, {"value": peak.passed}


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
        origin = f"report of {bulletin.last_day}" if name == "previous" and bulletin.last_day else None
        yield "change", name.replace("_", " "), week - (name == "previous"), amount(value, note=origin)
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
