"""A backtest as one HTML file."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from markupsafe import Markup

from weekcast.engine.backtest import MODEL, PERSISTENCE, WITHOUT_SIGNALS, Backtest
from weekcast.engine.backtest.tables import findings, heading, score_tables
from weekcast.schemas.outputs import PROBABILITIES
from weekcast.schemas.regions import ALL
from weekcast.web.charts import chart
from weekcast.web.charts.layers import BLACK, BLUE, DASHED, DOTTED, GREEN, SOLID, VERMILION, Band, Layer, Line, Points
from weekcast.web.pages import render

_BASELINES = {WITHOUT_SIGNALS: (VERMILION, DASHED), PERSISTENCE: (GREEN, DOTTED)}


def backtest_page(result: Backtest) -> str:
    """The page: findings, a chart of all weeks and of each season, calibration and the score tables."""
    target, weeks = result.history.target, list(result.figures)
    unit, calendar = target.unit or "Official figure", result.history.calendar
    overview = [*_nowcast_layers(result, weeks), Line("Official", weeks, list(result.figures.values()), BLACK, DASHED)]
    seasons = [
        chart(season, _season_layers(result, list(part)), y_label=unit, calendar=calendar, width=420, height=260)
        for season, part in groupby(weeks, key=result.season_names.__getitem__)
    ]
    return render(
        "backtest.html",
        title=f"Backtest: {target.name}" + ("" if target.region in (None, ALL) else f", {target.region}"),
        heading=heading(result),
        findings=findings(result),
        scores=result.scores[MODEL],
        overview=chart("Nowcasts and final figures", overview, y_label=unit, calendar=calendar, width=960, height=340),
        seasons=seasons,
        calibration=_calibration(result),
        tables=score_tables(result)[::-1],
        details=result.details,
    )


def _nowcast_layers(result: Backtest, weeks: Sequence[int]) -> list[Layer]:
    shown = [estimate for estimate in result.nowcasts[MODEL] if weeks[0] <= estimate.week <= weeks[-1]]
    at = dict(zip(PROBABILITIES, zip(*(estimate.quantiles for estimate in shown), strict=True), strict=True))
    return [
        Band("90% interval", weeks, at[0.05], at[0.95]),
        Band("50% interval", weeks, at[0.25], at[0.75], opacity=0.3),
        Line("Nowcast", weeks, [estimate.estimate for estimate in shown], BLUE, SOLID),
    ]


def _season_layers(result: Backtest, weeks: list[int]) -> list[Layer]:
    layers = _nowcast_layers(result, weeks)
    for name in sorted(_BASELINES.keys() & result.nowcasts.keys()):
        values = [estimate.estimate for estimate in result.nowcasts[name] if weeks[0] <= estimate.week <= weeks[-1]]
        layers.append(Line(name.capitalize(), weeks, values, *_BASELINES[name]))
    return [*layers, Points("Official", weeks, [result.figures[week] for week in weeks])]


def _calibration(result: Backtest) -> Markup:
    quantiles = np.array([estimate.quantiles for estimate in result.nowcasts[MODEL]])
    below = 100 * (np.array(list(result.figures.values()))[:, None] <= quantiles).mean(axis=0)
    layers: list[Layer] = [
        Line("Ideal", [0, 100], [0, 100], BLACK, DASHED),
        Points("Measured", [100 * probability for probability in PROBABILITIES], below, BLUE),
    ]
    return chart(
        "Figures at or below each quantile", layers, x_label="Quantile, %", y_label="Weeks, %", width=420, height=300
    )
