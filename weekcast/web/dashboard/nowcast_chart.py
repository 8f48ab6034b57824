"""The dashboard's chart: nowcasts and their bands against the official figures."""

from functools import partial

from markupsafe import Markup

from weekcast.engine.board.board import Board
from weekcast.schemas.series import Series
from weekcast.web.charts import chart, for_any_screen
from weekcast.web.layers import BLACK, BLUE, DASHED, Band, Layer, Line, Points, level_layers

_MOST_DOTS = 110


def nowcast_chart(board: Board, series: Series, span_weeks: int | None) -> Markup:
    """Past weeks show the nowcast that each had when it closed. The series has figures."""
    calendar, figures = board.settings.calendar, board.figures.as_issued(series).known()
    closed = max(figures) if board.closing.closed is None else board.closing.closed
    current = {calendar.parse(one.week): one for one in board.nowcasts.current(series)}
    past = {calendar.parse(one.week): one for one in board.nowcasts.track(series)}
    nowcasts = past | {week: one for week, one in current.items() if one.horizon >= 0 or week not in figures}
    first = min(figures) if span_weeks is None else closed - span_weeks
    weeks = sorted(week for week in nowcasts if week >= first)
    complete, ahead = [week for week in weeks if week <= closed], [week for week in weeks if week >= closed]
    official = sorted(week for week in figures if week >= first)
    values = [figures[week] for week in official]

    def band(label: str, low: str, high: str, opacity: float) -> Band:
        lows, highs = ([nowcasts[week].quantiles[probability] for week in weeks] for probability in (low, high))
        return Band(label, weeks, lows, highs, opacity=opacity)

    layers: list[Layer] = [
        Points("Official", official, values)
        if len(values) <= _MOST_DOTS
        else Line("Official", official, values, BLACK),
        Line("Estimate", complete, [nowcasts[week].estimate for week in complete], BLUE),
        Line("Forecast", ahead, [nowcasts[week].estimate for week in ahead], BLUE, DASHED),
        band("50% interval", "0.25", "0.75", 0.28),
        band("90% interval", "0.05", "0.95", 0.16),
        *level_layers(board.nowcasts.intensity(series).thresholds(closed).starts()),
    ]
    draw = partial(
        chart,
        "Estimates against the official figures",
        layers,
        y_label=board.settings.target(*series).unit or series[0],
        x_label="",
        calendar=calendar,
        description="The tables below give the newest estimates, and the CSV downloads give every week.",
    )
    return for_any_screen(draw)
