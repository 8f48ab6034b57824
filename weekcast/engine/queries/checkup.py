"""What a board's history lacks for good nowcasts, and what to do about it."""

import difflib
from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from weekcast.engine.board.board import Board
from weekcast.engine.queries.freshness import freshness
from weekcast.models.leaps import newest_leap
from weekcast.models.periods import Periods
from weekcast.schemas.regions import normal_region
from weekcast.schemas.series import Series
from weekcast.schemas.times import format_time
from weekcast.schemas.wording import first_few, series_name

_LEAST_FIGURES = 52
_LEAST_SHARED_WEEKS = 26
_OVERDUE_WEEKS = 3
_NAMED = 3


class Check(NamedTuple):
    """A `warning` makes results worse. With a `problem`, something does not work."""

    severity: Literal["ok", "warning", "problem"]
    subject: str
    message: str
    advice: str = ""


def history_findings(board: Board, now: float) -> Iterator[Check]:
    all_series = board.figures.series()
    if not all_series:
        advice = "Import some with `weekcast import FILE --target NAME --region CODE`, or start with `weekcast init`."
        yield Check("warning", "history", "there are no official figures, so nothing is nowcast", advice)
    yield from _unmatched_targets(board)
    yield from stray_figures(board)
    # Fifty regions that lack the same thing are one finding.
    alike: dict[Check, list[str]] = {}
    for series in all_series:
        for finding in _series_findings(board, series, now):
            alike.setdefault(finding, []).append(series_name(series))
    for finding, names in alike.items():
        yield finding._replace(message=f"{first_few(names, _NAMED)}: {finding.message}")
    yield from _source_findings(board, now)
    for reason, count in board.rejected().most_common(_NAMED):
        advice = "Fix their producer: the rejected output gives each one's place."
        yield Check("warning", "records", f"{count:,} rejected so far: {reason}", advice)


def stray_figures(board: Board) -> Iterator[Check]:
    """Those whose value or year may be mistyped."""
    for series in board.figures.series():
        if leap := newest_leap(board.figures.as_issued(series)):
            message = f"{series_name(series)}: {leap.in_words(board.settings.calendar)}"
            yield Check("warning", "history", message, "If it is mistyped, import the right one.")
        for week in board.figures.strays(series):
            message = (
                f"the figure of {series_name(series)} for {board.settings.calendar.label(week)} lies over ten years "
                "before all its others, and is not used"
            )
            advice = "If its year is mistyped, undo its import or send that week with a null value."
            yield Check("warning", "history", message, advice)


def _unmatched_targets(board: Board) -> Iterator[Check]:
    held = board.figures.series()
    for target in board.settings.targets if held else ():
        region = target.region and normal_region(target.region)
        if not any(series.target == target.name and region in (None, series.region) for series in held):
            wanted = f"{target.name} in {region}" if region else target.name
            known = [series_name(series) if region else series.target for series in held]
            close = difflib.get_close_matches(wanted, known, n=1, cutoff=0)[0]
            advice = f"Import its figures, or correct the name: the closest is {close}."
            yield Check("warning", "history", f"the settings describe {wanted}, which has no figures", advice)


def _series_findings(board: Board, series: Series, now: float) -> Iterator[Check]:
    calendar, target, closed = board.settings.calendar, board.settings.target(*series), board.closing.closed
    periods, figures = Periods(calendar, target), board.figures.as_issued(series).known()
    usable, newest = [week for week in figures if not periods.excluded(week)], max(figures)
    span = f"{len(usable)} usable weeks of figures, up to {calendar.label(newest)}"
    if len(usable) < _LEAST_FIGURES:
        advice = "Import earlier seasons: intervals are wide at first, and intensity levels need two past seasons."
        yield Check("warning", "history", f"only {span}", advice)
    else:
        yield Check("ok", "history", span)
    if problem := board.nowcasts.problems().get(series):
        yield Check(
            "problem", "history", f"no estimate: {problem}", "Add what it lacks, or change the target's settings."
        )
        return
    if board.closing.live and calendar.week_of(now) > target.due_week(newest) + _OVERDUE_WEEKS:
        advice = "Import the newest official file, or raise the target's `delay`. Between seasons this is expected."
        yield Check("warning", "history", f"there is no figure after {calendar.label(newest)}", advice)
    history = board.inputs.history(target, newest if closed is None else closed)
    with_signals = np.flatnonzero(~np.isnan(history.values).all(axis=1)) + history.first_week
    shared = len(set(usable).intersection(with_signals.tolist()))
    if not len(with_signals):
        advice = "Add a feed, or set the target's `sources` and `signal_regions` if the signals are of other places."
        yield Check("warning", "history", "no signal feeds it, so it is forecast from its figures alone", advice)
    elif shared < _LEAST_SHARED_WEEKS:
        advice = "Backfill the signals, such as by a Wikimedia feed's `since`, or import figures for their weeks."
        yield Check("warning", "history", f"too few weeks have both signals and a figure: {shared}", advice)


def _source_findings(board: Board, now: float) -> Iterator[Check]:
    """A replay is judged by its own clock."""
    for source in freshness(board, now if board.closing.live else board.closing.clock or now):
        message = f"{source.source} is {source.state}; its newest event is of {format_time(source.newest)}"
        if source.state == "current":
            yield Check("ok", "sources", message)
        else:
            yield Check("warning", "sources", message, "Check that its feed or producer runs, and read its log.")
