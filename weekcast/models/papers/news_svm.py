"""`news-svm`: predict each week's direction from the news before it, and step the newest figure up or down.

Kim and Ahn (2019), "Weekly ILI patient ratio change prediction using news articles with support vector machine".
Departures: the indicators are the usual ones, since our copy of the paper lacks its table; the grid is smaller and is
searched on training weeks only; and the table of steps is learned from training weeks only.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from weekcast.models.contract import History, Past, Point, read_parameters
from weekcast.models.papers.blocks import block_table
from weekcast.models.papers.directions import Directions, NewsSvmParameters, fit_directions
from weekcast.models.replay.batch import Refitted
from weekcast.models.replay.forecaster import Replay
from weekcast.schemas.settings import Target


@dataclass(frozen=True)
class _Rates:
    directions: Directions

    def estimate(self, past: Past) -> Point | None:
        start = max((week for week in past.figures if week < past.week), default=None)
        if start is None or np.isnan(past.select(self.directions.columns, range(start, past.week + 1))).all():
            return None
        rising = self.directions.rising(past, range(start + 1, past.week + 2))
        *_, now, ahead = self.directions.steps.walk(past.figures[start], rising)
        return Point(now, next_week=ahead)

    def details(self) -> str:
        names = ", ".join(column.name for column in self.directions.columns)
        return "\n".join([self.directions.summary, f"signals: {names}", *self.directions.steps.lines()])


def fit(parameters: NewsSvmParameters, past: Past, training: dict[int, float]) -> _Rates:
    return _Rates(fit_directions(parameters, past, training))


def evaluation(history: History, first_week: int, last_week: int) -> str:
    """The paper's own scores, which `backtest` prints before the usual ones."""
    return block_table(history, read_parameters(history.target, NewsSvmParameters), first_week, last_week)


def forecaster(target: Target) -> Replay:
    parameters = read_parameters(target, NewsSvmParameters)
    return Replay(lambda: Refitted(partial(fit, parameters), parameters.refit_weeks))
