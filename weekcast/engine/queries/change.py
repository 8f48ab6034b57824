"""Split the change from last week's estimate to this week's, by giving the model what is new one kind at a time."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from weekcast.engine.queries.as_of import Retrospect
from weekcast.models.contract import Figures, History


class WeeklyChange(Struct, frozen=True):
    """The parts, in the order in which they are applied. They add up to this week's estimate minus `previous`."""

    previous: float
    """The estimate of the week before, as it was a week ago."""
    revisions: float
    """Changes to what that estimate rested on: revised or withdrawn figures, and signals that came late."""
    trend: float
    """Moving on a week, with no new figure and every signal where it was."""
    new_figures: float
    """Figures for weeks that had none, of this series, its peers and related targets."""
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
    newest = said.newest_figure_week if said else week
    befores, nows = model.family(before), model.family(now)
    late = bool((before.figures.week > newest).any())

    def published(old: History, new: History) -> Figures:
        had = old.figures.week[old.figures.week <= newest] if late else old.figures.week
        return new.figures.only(np.isin(new.figures.week, had))

    def revised(old: History, new: History) -> History:
        return replace(old, figures=published(old, new))

    def moved_on(old: History, new: History) -> History:
        return replace(_unmoved(new), figures=published(old, new), related=old.related)

    def with_figures(old: History, new: History) -> History:
        return _unmoved(new)

    def estimate(step: Callable[[History, History], History], of: int) -> float:
        name = (step.__name__, id(befores), id(nows), late and newest)
        return model.estimates_if(name, lambda: list(map(step, befores, nows)), of)[0].estimate

    if not len(published(before, now).week):
        return None
    steps = [
        said.estimate if said else model.estimates(before, week - 1)[0].estimate,
        estimate(revised, week - 1),
        estimate(moved_on, week),
        estimate(with_figures, week),
        model.estimates(now, week)[0].estimate,
    ]
    return WeeklyChange(steps[0], *np.diff(steps).round(12).tolist())


def _unmoved(history: History) -> History:
    """With every signal of the last week where it was the week before."""
    values = history.values.copy()
    if len(values):
        values[-1] = values[-2] if len(values) > 1 else np.nan
    return replace(history, values=values)
