"""Split the change from last week's estimate to this week's, by giving the model what is new one kind at a time."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from weekcast.engine.queries.as_of import Retrospect
from weekcast.models.contract import History


class WeeklyChange(Struct, frozen=True):
    """The parts, in the order in which they are applied. They add up to this week's estimate minus `previous`."""

    previous: float
    """The estimate of the week before, as it was a week ago."""
    revisions: float
    """Changes to what that estimate rested on: revised or withdrawn figures, and signals that came late."""
    trend: float
    """Moving on a week, with no new figure and every signal where it was."""
    new_figures: float
    """Figures for weeks that had none."""
    signals: float
    """How the signals moved this week."""


class Published(NamedTuple):
    """What the bulletin on the week before said."""

    estimate: float
    newest_figure_week: int


def split_change(
    model: Retrospect, now: History, week: int, then: float, said: Published | None
) -> WeeklyChange | None:
    """The change since the moment `then`. None if nothing could be estimated at that time."""
    before = model.history(week - 1, then)
    # An undated figure counts as issued when it was due, though it may have come only after that bulletin.
    had = before.figures.week[before.figures.week <= (said.newest_figure_week if said else week)]
    published = now.figures.only(np.isin(now.figures.week, had))
    if not len(published.week):
        return None
    unmoved = now.values.copy()
    if len(unmoved):
        unmoved[-1] = unmoved[-2] if len(unmoved) > 1 else np.nan

    def estimate(history: History, of: int) -> float:
        return model.estimates(history, of)[0].estimate

    steps = [
        said.estimate if said else estimate(before, week - 1),
        estimate(replace(before, figures=published), week - 1),
        estimate(replace(now, figures=published, values=unmoved), week),
        estimate(replace(now, values=unmoved), week),
        estimate(now, week),
    ]
    return WeeklyChange(steps[0], *np.diff(steps).round(12).tolist())
