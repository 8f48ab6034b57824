"""Estimates and their intervals against the official figures, as the dashboard and notebooks draw them."""

from collections.abc import Iterable, Mapping

from weekcast.models.contract import Estimate
from weekcast.schemas.outputs import PROBABILITIES
from weekcast.web.charts.layers import BLACK, BLUE, DASHED, Band, Layer, Line, Points

_MOST_DOTS = 110
"""More figures than this are drawn as a line."""


def estimate_layers(
    estimates: Iterable[Estimate], figures: Mapping[int, float], first: int, closed: int
) -> list[Layer]:
    """From the week `first` on. Weeks after `closed` are forecasts. Of two estimates of a week, the later is drawn."""
    by_week = dict(sorted({one.week: one for one in estimates if one.week >= first}.items()))
    complete, ahead = [week for week in by_week if week <= closed], [week for week in by_week if week >= closed]
    official = sorted(week for week in figures if week >= first)
    values = [figures[week] for week in official]

    def line(label: str, weeks: list[int], dash: str | None = None) -> Line:
        return Line(label, weeks, [by_week[week].estimate for week in weeks], BLUE, dash)

    def band(label: str, tail: float, opacity: float) -> Band:
        at = PROBABILITIES.index(tail)
        low, high = ([one.quantiles[end] for one in by_week.values()] for end in (at, -1 - at))
        return Band(label, list(by_week), low, high, opacity=opacity)

    return [
        Points("Official", official, values)
        if len(values) <= _MOST_DOTS
        else Line("Official", official, values, BLACK),
        line("Estimate", complete),
        *([line("Forecast", ahead, DASHED)] if len(ahead) > 1 else []),
        band("50% interval", 0.25, 0.28),
        band("90% interval", 0.05, 0.16),
    ]
