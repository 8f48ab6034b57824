"""The outlook of every series of a target: the prior's views and other terms, each weighed by its own record.

Nothing here knows the date. An outlook starts from a series' newest figure, its anchor, and counts steps from there,
so the same figures give the same outlook on whatever day they come.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from weekcast.models import tuning
from weekcast.models.contract import Floats
from weekcast.models.maths.quantiles import DEVIATION
from weekcast.models.maths.ridge import Likeness, OnlineRidge
from weekcast.models.maths.year import holiday_terms, new_year_terms, season_terms
from weekcast.models.outlook import guards, related, shapes
from weekcast.models.outlook.prior import STEPS, VIEWS, ask_prior
from weekcast.models.outlook.shapes import WINDOW_WEEKS, Scales
from weekcast.models.outlook.yearly import YEAR_WEEKS, quietest_step, usual_year

NEVER = -(10**6)
"""The anchor of a series that has no figure yet."""

Weeks = NDArray[np.int64]
Rows = NDArray[np.intp]

_STEPS = np.arange(1, STEPS + 1)
_BY_STEP = len(VIEWS) + 2
"""The terms that differ by step: the prior's views, and the lead of other targets and of peers."""
_CHANGE, _SPREAD = _BY_STEP, _BY_STEP + 1
_LATEST, _PREVIOUS, _USUAL, _SHIFT, _HEIGHT = range(5)
_TRENDS, _RELATED = slice(5, 9), slice(9, 9 + related.TERMS)
_LIKENESS = Likeness(5, tuning.OUTLOOK_LIKENESS_TERMS)
_FREEDOMS = np.array([*tuning.VIEW_FREEDOMS, *[tuning.RELATED_FREEDOM] * (2 + related.TERMS)])


class Start(NamedTuple):
    """What one series' figures said about a later week, from the anchor `gap` weeks before it."""

    gap: int
    latest: float
    previous: float
    usual: float
    expected: float
    spread: float


class Outlook:
    """Arrays have a row for each series. The last `STEPS` outlooks are kept, by anchor, until their figures come."""

    STORED = (
        *("ridges", "pooled_errors", "own_errors", "anchors", "said", "about"),
        *("anchor", "grain", "roughness", "spreads", "year", "season_end"),
    )

    def __init__(self, series: int) -> None:
        self.ridges = [OnlineRidge(float(step), tuning.OUTLOOK_MEMORY) for step in _STEPS]
        self.pooled_errors, self.own_errors = np.zeros((2, STEPS)), np.zeros((2, series))
        """Sums of weights, and of errors against those expected: by step for all series, and for each series."""
        self.anchors = np.full((series, STEPS), NEVER)
        self.said = np.zeros((series, STEPS, STEPS, _BY_STEP + 2))
        self.about = np.ones((series, STEPS, _RELATED.stop))
        self.anchor = np.full(series, NEVER)
        self.grain, self.roughness = np.zeros(series), np.ones(series)
        self.spreads = np.ones((series, 2, STEPS))
        """Of the newest outlook, below and above its median."""
        self.year = np.zeros((2, series, YEAR_WEEKS))
        self.season_end = np.zeros(series)

    @property
    def shift(self) -> Floats:
        return self._newest(self.about)[:, _SHIFT]

    def learn(self, rows: Rows, weeks: Weeks, figures: Floats) -> None:
        """Learn from one new figure for each of these series, at every step from which it had been forecast."""
        anchors = weeks[:, None] - _STEPS
        slots = rows[:, None], anchors % STEPS
        if not (made := self.anchors[slots] == anchors).any():
            return
        said, about = self.said[(*slots, _STEPS - 1)], self.about[slots]
        start, spreads = about[..., _LATEST] + about[..., _SHIFT], np.where(made, said[..., _SPREAD], 1.0)
        changes = np.clip(np.log((figures[:, None] + about[..., _SHIFT]) / start), -4, 4)
        errors = np.abs(changes - said[..., _CHANGE]) / spreads
        heights = start / (tuning.MEAN_TO_USUAL * about[..., _USUAL] + about[..., _SHIFT])
        weights = made * np.clip(heights, 0.15, 4) ** tuning.OUTLOOK_HIGH_WEEK_POWER
        # The regions of one week share most of their surprises, so together they count as far fewer examples.
        pooled = weights / np.sqrt(max(made.sum(axis=0).max(), 1))
        robust = pooled * _precision(spreads) * tuning.OUTLYING_ERROR / np.maximum(errors, tuning.OUTLYING_ERROR)
        first, terms = _terms(said, about, anchors)
        for at in np.flatnonzero(made.any(axis=0)):
            self.ridges[at].learn_many(terms[:, at], (changes - first)[:, at], robust[:, at])
        surprises = np.minimum(errors, tuning.LARGEST_OUTLOOK_ERROR) / tuning.USUAL_OUTLOOK_ERROR
        self.pooled_errors *= tuning.SPREAD_MEMORY
        self.pooled_errors += pooled.sum(axis=0), (pooled * surprises).sum(axis=0)
        self.own_errors[:, rows] *= tuning.SPREAD_MEMORY
        self.own_errors[:, rows] += weights.mean(axis=1), (weights * surprises / self._pooled_factor()).mean(axis=1)

    def forget(self, rows: Rows) -> None:
        """Learn nothing from these series' earlier outlooks, whose figures are not comparable with those to come."""
        self.anchors[rows] = NEVER

    def forget_one(self, rows: Rows, anchors: Weeks) -> None:
        """The same for one outlook of each, which started from a mistyped figure."""
        self.anchors[rows, anchors % STEPS] = NEVER

    def forecast(self, rows: Rows, anchor: int, figures: Floats, scales: Scales, others: Floats) -> None:
        """Make the outlook of the series at `rows`, whose newest figure is for the week `anchor`.

        `figures` holds every series, and `others` the logs of other targets. Both end `STEPS` weeks after the anchor.
        """
        window = figures[:, -WINDOW_WEEKS - STEPS : -STEPS]
        features, roughness = (part[rows] for part in shapes.describe(window, scales, anchor))
        views, log_spreads = ask_prior(features)
        logs = scales.logs(figures[:, -WINDOW_WEEKS - STEPS :])
        said, about = np.zeros((len(rows), STEPS, _BY_STEP + 2)), np.zeros((len(rows), _RELATED.stop))
        said[..., : len(VIEWS)] = np.stack([views[0], views[1] - views[0], views[2] - views[1]], -1)
        if others.shape[1]:
            about[:, _RELATED], ahead = related.from_related(logs[rows, -related.WEEKS :], others[rows])
            said[..., len(VIEWS)] = related.lead(ahead, views[1])
        if not np.isnan(figures[:, -STEPS:]).all():
            said[..., len(VIEWS) + 1] = related.lead(related.from_peers(logs), views[1])
        latest, previous = window[rows, -1], window[rows, -2]
        about[:, :_HEIGHT] = np.c_[latest, np.where(previous == previous, previous, latest), np.c_[scales[:2]][rows]]
        about[:, _HEIGHT] = features[:, shapes.HEIGHT]
        about[:, _TRENDS] = np.c_[features[:, shapes.TRENDS], features[:, shapes.PEER_TRENDS]] / shapes.TREND_FACTOR
        changes, terms = _terms(said, about[:, None], np.full((1, STEPS), anchor))
        changes += np.stack([ridge.predict_many(terms[:, at]) for at, ridge in enumerate(self.ridges)], -1)
        least = guards.surges(window, scales)[rows]
        said[..., _CHANGE] = np.clip(np.maximum(changes, least), -4, 4) * guards.trust(window[rows])[:, None]
        winter = np.clip(self.weights()[:, len(VIEWS) - 1], 0, 1)
        spreads = np.exp((1 - winter) * log_spreads[1] + winter * log_spreads[2])
        spreads = np.maximum(spreads, np.isfinite(least)[:, None] * tuning.SURGE_SPREAD * np.sqrt(_STEPS))
        said[..., _SPREAD] = spreads.mean(axis=1)
        slot = rows, anchor % STEPS
        self.anchors[slot], self.said[slot], self.about[slot] = anchor, said, about
        own = (self.own_errors[1, rows] + tuning.OWN_SPREAD_DOUBT) / (
            self.own_errors[0, rows] + tuning.OWN_SPREAD_DOUBT
        )
        self.spreads[rows] = spreads * self._pooled_factor() * own[:, None, None]
        self.spreads[rows, 1] = np.maximum(self.spreads[rows, 1], guards.first_case_spread(window, scales)[rows, None])
        self.anchor[rows], self.grain[rows], self.roughness[rows] = anchor, scales.grain[rows], roughness
        self.year[:, rows] = year = usual_year(logs[rows, :-STEPS])
        seasoned = ~np.isnan(window[rows, : -tuning.PEAK_HISTORY_WEEKS]).all(axis=1)
        self.season_end[rows] = np.where(seasoned, anchor + quietest_step(year[0]), np.nan)

    def path(self, steps: Weeks) -> tuple[Floats, Floats]:
        """By series and step: the median figure, and the spreads (below, above). Earlier years take over with time."""
        about, rows = self._newest(self.about), np.arange(len(steps))[:, None]
        latest, usual, shift = (about[:, at, None] for at in (_LATEST, _USUAL, _SHIFT))
        near, far = np.clip(steps, 1, STEPS) - 1, self.year[:, rows, (steps - 1) % YEAR_WEEKS]
        share = np.clip((steps - STEPS) / tuning.HANDOVER_WEEKS, 0, 1)
        to_usual = far[0] + np.log((usual + shift) / (latest + shift))
        change = (1 - share) * self._newest(self.said)[rows, near, _CHANGE] + share * to_usual
        spreads = self.spreads.transpose(1, 0, 2)[:, rows, near]
        spreads = (1 - share) * spreads + share * np.maximum(far[1] * tuning.YEARLY_WIDENING / DEVIATION, spreads / 2)
        return np.maximum(latest + (latest + shift) * np.expm1(change), 0), spreads

    def start(self, row: int, week: int, gap: int) -> Start | None:
        """What the series' figures said about the week when they ended `gap` weeks before it, if they did."""
        slot = row, (week - gap) % STEPS
        if self.anchors[slot] != week - gap:
            return None
        latest, previous, usual, shift = self.about[slot][:_HEIGHT].tolist()
        change, spread = self.said[slot][min(gap, STEPS) - 1, _CHANGE:].tolist()
        return Start(gap, latest, previous, usual, max(latest + (latest + shift) * np.expm1(change), 0), spread)

    def first_steps(self, weeks: Weeks) -> tuple[Floats, Floats]:
        """By series and week: the change to it that was expected a week before, and its spread. NaN if none was."""
        slots = np.arange(len(weeks))[:, None], (weeks - 1) % STEPS
        said = np.where((self.anchors[slots] == weeks - 1)[..., None], self.said[(*slots, 0)], np.nan)
        return said[..., _CHANGE], said[..., _SPREAD]

    def weights(self) -> Floats:
        """By step, the weight that each of the first terms has earned. All at zero would be a flat line."""
        learned = [ridge.predict_many(np.eye(len(_FREEDOMS), len(ridge.coefficients))) for ridge in self.ridges]
        return _first_weights() + _FREEDOMS * np.array(learned)

    def _newest(self, kept: Floats) -> Floats:
        return kept[np.arange(len(kept)), self.anchor % STEPS]

    def _pooled_factor(self) -> Floats:
        weight, total = self.pooled_errors
        return (total + tuning.SPREAD_DOUBT * tuning.FIRST_SPREAD_FACTOR) / (weight + tuning.SPREAD_DOUBT)


def _terms(said: Floats, about: Floats, anchors: Weeks) -> tuple[Floats, Floats]:
    """By series and step: the change under the first weights, and the terms by which a ridge corrects that."""
    shape = said.shape[:2]
    if (anchors == anchors[0]).all():  # The series mostly share their anchors, and so the terms of the calendar.
        anchors = anchors[:1]
    season = np.broadcast_to(season_terms(7.0 * anchors), (*shape, 2))
    about = np.broadcast_to(about, (*shape, about.shape[-1]))
    weighed = np.concatenate([said[..., :_BY_STEP], about[..., _RELATED]], -1)
    before, last = np.moveaxis(about[..., _TRENDS][..., :2], -1, 0)
    situation = np.concatenate([np.stack([about[..., _HEIGHT], last, last + before], -1), season], -1)
    # A week less moves the holiday terms to late November to late January.
    holidays = holiday_terms(7.0 * (anchors + _STEPS - 1)) - holiday_terms(7.0 * (anchors - 1))
    new_year = new_year_terms(7.0 * anchors)
    terms = [
        weighed * _FREEDOMS,
        about[..., _TRENDS] * tuning.TREND_FREEDOM,
        season * tuning.SEASON_FREEDOM,
        np.broadcast_to(holidays, (*shape, holidays.shape[-1])) * tuning.HOLIDAY_FREEDOM,
        np.broadcast_to(new_year, (*shape, new_year.shape[-1])) * tuning.AFTER_HOLIDAY_FREEDOM,
        _LIKENESS(situation * tuning.SITUATION_FACTORS) * tuning.LIKENESS_FREEDOM,
    ]
    return weighed @ _first_weights(), np.concatenate(terms, -1)


def _first_weights() -> Floats:
    return np.array([*tuning.VIEW_WEIGHTS, *tuning.LEAD_WEIGHTS, *tuning.RELATED_WEIGHTS])


def _precision(spreads: Floats) -> Floats:
    """Weeks that were expected to be hard teach less. A floor keeps a constant series from drowning all others."""
    return np.maximum(spreads, tuning.LEAST_SPREAD) ** -1.5
