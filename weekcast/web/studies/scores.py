"""The ranking of `weekcast score` as one HTML file."""

from markupsafe import Markup

from weekcast.studies.ranking import SCORES, Ranked
from weekcast.studies.scoreboard import SHOWN_HEADER, Scoreboard
from weekcast.web.charts import chart
from weekcast.web.charts.layers import BLACK, DOTTED, Layer, Line, Threshold
from weekcast.web.pages import render

_MOST_LINES = 6


def score_page(board: Scoreboard) -> str:
    """The page: the ranking, charts of the best models by horizon, and the ranking for each horizon and region."""
    title = f"Scores: {board.target or 'forecasts'}"
    return render("score.html", title=title, board=board, header=SHOWN_HEADER, charts=horizon_charts(board))


def horizon_charts(board: Scoreboard) -> list[Markup]:
    """The best models' relative WIS and coverage. With only one horizon there are no lines to draw."""
    by_horizon = board.standings["horizon"]
    if len(by_horizon) < 2:
        return []
    shown = [one.model for one in board.overall[:_MOST_LINES]]

    def by_model(title: str, y_label: str, value: str, ideal: Threshold) -> Markup:
        layers: list[Layer] = [ideal]
        for model in shown:
            own = {horizon: one for horizon, ranked in by_horizon.items() for one in ranked if one.model == model}
            layers.append(Line(board.models[model], list(own), [_value(one, value) for one in own.values()]))
        return chart(title, layers, x_label="Horizon, weeks", y_label=y_label, from_zero=False)

    par = Threshold(board.baseline or "The whole field", 1, BLACK, DOTTED)
    return [
        by_model("Relative WIS of the best models", "Relative WIS", "relative_wis", par),
        by_model("Figures inside the 95% interval", "%", "coverage_95", Threshold("Ideal", 95, BLACK, DOTTED)),
    ]


def _value(standing: Ranked, name: str) -> float:
    return standing.relative_wis if name == "relative_wis" else 100 * standing.means[SCORES.index(name)]
