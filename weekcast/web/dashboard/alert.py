"""One alert: its series against what was expected, its evidence, its state, and what analysts made of it."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from markupsafe import Markup

from weekcast.engine.queries.exploring import SourceCounts
from weekcast.engine.queries.notices import Notice
from weekcast.schemas.assessments import NAME_CHARS, NOTE_CHARS, Mark
from weekcast.schemas.errors import BadValue
from weekcast.schemas.series import Series
from weekcast.schemas.sources import ILL, OFFICIAL
from weekcast.schemas.strata import with_stratum
from weekcast.web.charts import chart, for_any_screen
from weekcast.web.charts.layers import BLACK, BLUE, DASHED, VERMILION, Layer, Line, Points, Threshold
from weekcast.web.dashboard.visit import SIGNALS, NotFound, Visit
from weekcast.web.words.alerts import alert_title
from weekcast.web.words.names import signal_name, source_name, target_name

_WEEKS_BEFORE, _WEEKS_AFTER = 26, 12
_ACTS: dict[str, dict[str, Any]] = {
    "acknowledge": {},
    "true": {"verdict": "true"},
    "false": {"verdict": "false"},
    "reopen": {"acknowledged": False, "verdict": "open"},
}


def alert_page(visit: Visit) -> str:
    if not (alert := visit.board.alerts.get(visit.query.get("id", ""))):
        raise NotFound("There is no alert with this id.")
    (listed,) = visit.listed([alert])
    notice, calendar = listed.notice, visit.calendar
    last = calendar.parse(alert.last_week or alert.week)
    weeks = range(notice.week - _WEEKS_BEFORE, max(min(last + _WEEKS_AFTER, visit.closed + 1), notice.week) + 1)
    if notice.source == OFFICIAL:
        link = visit.series_link(_series(notice))
    else:
        period = {"from": calendar.first_day(weeks[0]), "to": calendar.last_day(weeks[-1])}
        signal = None if notice.kind == "feed_outage" else _signals(notice)[0]
        link = visit.link(SIGNALS, source=notice.source, region=notice.region, signal=signal, **period)
    return visit.render(
        "alert",
        alert_title(notice),
        listed=listed,
        evidence=alert.evidence,
        chart=None if alert.kind == "first_report" else _chart(visit, notice, alert.evidence, weeks),
        link=link,
        posts=visit.board.links.of(alert, visit.now),
        limits={"note": NOTE_CHARS, "by": NAME_CHARS},
    )


def mark_of(form: Mapping[str, str], now: float) -> Mark:
    """What the page's form asks for."""
    if form.get("act") not in _ACTS:
        raise BadValue(f"act must be one of {', '.join(_ACTS)}")
    note = form.get("note", "").replace("\r\n", "\n").strip()  # A browser counts a line break as one character.
    return Mark(now, note=note, by=form.get("by", "").strip(), **_ACTS[form["act"]])


def _chart(visit: Visit, notice: Notice, evidence: Mapping[str, Any], weeks: range) -> Markup:
    """The counts as they stand today, with what was observed and expected when the alert was raised."""
    history = {visit.calendar.parse(row["week"]): row for row in evidence.get("history", ())}
    layers: list[Layer] = [*_observed(visit, notice, weeks)]
    if notice.kind == "epidemic_threshold" and notice.expected is not None:
        layers.append(Threshold("Epidemic threshold", notice.expected, VERMILION))
    else:
        expected = {week: row.get("expected") for week, row in history.items() if week in weeks}
        expected[notice.week] = notice.expected
        layers.append(Line("Expected", list(expected), list(expected.values()), BLACK, DASHED, width=1.5))
    layers.append(Points("When it was raised", [notice.week], [notice.observed], VERMILION))
    draw = partial(chart, "Week by week", layers, y_label=_unit(visit, notice), x_label="", calendar=visit.calendar)
    return for_any_screen(draw)


def _observed(visit: Visit, notice: Notice, weeks: range) -> list[Line]:
    board = visit.board
    if notice.source == OFFICIAL:
        figures = board.figures.as_issued(_series(notice)).known()
        return [Line(target_name(notice.signals[0]), weeks, list(map(figures.get, weeks)), BLUE)]
    if notice.kind == "feed_outage":
        volumes = board.collapses.volumes(notice.source) if notice.source in board.counts.activity else {}
        return [Line(source_name(notice.source), weeks, list(map(volumes.get, weeks)), BLUE)]
    counts = SourceCounts(board, notice.source, weeks)
    return [
        Line(signal_name(notice.source, name), weeks, counts.weekly(notice.region, name)) for name in _signals(notice)
    ]


def _signals(notice: Notice) -> list[str]:
    """The first few, as the counts name them."""
    suffix = ILL if notice.kind == "new_syndrome" else ""
    return [with_stratum(signal + suffix, notice.stratum) for signal in notice.signals[:3]]


def _series(notice: Notice) -> Series:
    return Series(notice.signals[0], notice.region, notice.stratum or "")


def _unit(visit: Visit, notice: Notice) -> str:
    return (visit.board.settings.target(*_series(notice)).unit or "") if notice.source == OFFICIAL else "In a week"
