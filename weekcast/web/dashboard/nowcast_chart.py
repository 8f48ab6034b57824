"""The dashboard's chart: nowcasts and their bands against the official figures."""

from functools import partial

from markupsafe import Markup

from weekcast.engine.board.board import Board
from weekcast.engine.queries.as_of import as_estimate
from weekcast.schemas.series import Series
from weekcast.web.charts import chart, for_any_screen
from weekcast.web.charts.estimates import estimate_layers
from weekcast.web.charts.layers import level_layers


def nowcast_chart(board: Board, series: Series, span_weeks: int | None) -> Markup:
    """Past weeks show the nowcast that each had when it closed. The series has figures."""
    calendar, figures = board.settings.calendar, board.figures.as_issued(series).known()
    closed = max(figures) if board.closing.closed is None else board.closing.closed
    current = (as_estimate(calendar, one) for one in board.nowcasts.current(series))
    estimates = [as_estimate(calendar, one) for one in board.nowcasts.track(series)]
    estimates += [one for one in current if one.horizon >= 0 or one.week not in figures]
    layers = estimate_layers(estimates, figures, min(figures) if span_weeks is None else closed - span_weeks, closed)
    layers += level_layers(board.nowcasts.intensity(series).thresholds(closed).starts())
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
