"""The estimate and track record that `weekcast init` prints."""

from collections.abc import Iterator, Sequence

from weekcast.engine.backtest import MODEL, backtest
from weekcast.engine.backtest.tables import findings, heading
from weekcast.engine.board.board import Board
from weekcast.models.contract import History
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.outputs import Nowcast
from weekcast.schemas.regions import ALL
from weekcast.schemas.series import Series
from weekcast.schemas.wording import amount, series_name

_MOST_BACKTESTS = 3


def summary(board: Board, all_series: Sequence[Series], now: float) -> list[str]:
    """In full for a few series, and a line each for many."""
    if len(all_series) > _MOST_BACKTESTS:
        return [f"{series_name(series)}: {_one_line(board, series, now)}" for series in all_series]
    lines = []
    for series in all_series:
        lines += [series_name(series)]
        lines += [f"  {line}" for line in _lines(board, series, now)]
    return lines


def _one_line(board: Board, series: Series, now: float) -> str:
    """The estimate of this week or, if the figures stop too long ago, of the newest week that is over."""
    calendar = board.settings.calendar
    nowcasts = {one.week: one for one in board.nowcasts.current(series)}
    one = nowcasts.get(calendar.label(calendar.week_of(now))) or next(
        (n for n in nowcasts.values() if not n.horizon), None
    )
    if one is None:
        return f"no estimate yet: {board.nowcasts.problems().get(series, 'the figures have not been counted')}"
    newest = max(board.figures.as_issued(series).known())
    return f"{_estimate(one)} in {one.week}, from figures up to {calendar.label(newest)}"


def _lines(board: Board, series: Series, now: float) -> Iterator[str]:
    calendar, closed = board.settings.calendar, board.closing.closed
    nowcasts = [one for one in board.nowcasts.current(series) if one.horizon >= 0]
    if closed is None or not nowcasts:
        yield f"No estimate yet: {board.nowcasts.problems().get(series, 'the figures have not been counted')}."
        return
    history, this_week = board.inputs.history(board.settings.target(*series), closed), calendar.week_of(now)
    shown = [one for one in nowcasts if one.horizon <= 1 or calendar.parse(one.week) == this_week]
    for one in shown:
        when = {this_week: "This week", this_week - 1: "Last week"}.get(calendar.parse(one.week), "Week")
        yield f"{when} {one.week}{'' if one.complete else ', not complete'}: {_estimate(one)}"
    newest, figure = max(history.figures.known().items())
    yield f"The newest official figure is {amount(figure)}, for {calendar.label(newest)}."
    if closed < this_week - 2:
        yield "The figures stop too long ago for an estimate of this week."
    yield _basis(history)
    yield from dict.fromkeys(note for one in shown for note in one.notes)
    yield from _track_record(history)


def _estimate(nowcast: Nowcast) -> str:
    low, high = (amount(nowcast.quantiles[probability]) for probability in ("0.05", "0.95"))
    return " ".join(filter(None, (amount(nowcast.estimate), nowcast.unit, f"(90% interval {low} to {high})")))


def _basis(history: History) -> str:
    signals = [column for column in history.columns if column.name != ALL]
    if not signals:
        return "This is a forecast from the official figures alone: no pageviews or other signals were used."
    sources = ", ".join(sorted({column.source for column in signals}))
    return f"It rests on the official figures and {len(signals):,} signals from {sources}."


def _track_record(history: History) -> Iterator[str]:
    try:
        result = backtest(history)
    except WeekcastError as error:
        yield f"No track record yet: {error}."
        return
    scores = result.scores[MODEL]
    yield f"Track record. {heading(result)}"
    yield (
        f"  Over {scores.weeks} weeks the mean error is {amount(scores.mae)}, and {scores.coverage_90:.0%} of the "
        "figures lay in the 90% interval."
    )
    yield from (f"  {finding}" for finding in findings(result))
