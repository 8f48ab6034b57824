"""Describe where each series stands, in terms that mean the same for any disease, unit and size of region.

The prior is trained on these very features: after changing one, run training/outlook_prior.py again. Their factors
only bring them to about the size of one.

Figures come as a window with a row for each series of a target and a column for each week. Its last column is the
anchor: the week that the outlook starts from. Training adds a further axis in front.
"""

from typing import NamedTuple

import numpy as np

from weekcast.models.contract import Floats
from weekcast.models.maths.gaps import filled_back, known_mean, or_zero
from weekcast.models.maths.year import YEAR_DAYS, YEAR_LAGS, holiday_terms

WINDOW_WEEKS = 270
"""Five earlier years, and a few weeks before those."""
YEAR_FEATURES, CALENDAR_FEATURES = 20, 15
"""The last features are those of the calendar, and before them stand those of earlier years."""
TRENDS, HEIGHT, PEER_TRENDS = slice(4, 6), 17, slice(29, 31)
"""The places of the last two weekly changes, the figure against the usual one, and the peers' last two changes."""

TREND_FACTOR = 2.5

_SCALE_WEEKS = 156
_SHIFT_SHARE = 0.1
_LEAST_ROUGHNESS = 0.15
_YEAR_OFFSETS = np.array([-4, -2, -1, 1, 2, 3, 4, 6, 8])
_YEAR_WEIGHTS = 0.85 ** np.arange(len(YEAR_LAGS))


class Scales(NamedTuple):
    """For each series. Figures are modelled as log(figure + shift), so that noise near zero stays small."""

    usual: Floats
    """The square of the mean root of three years' figures, which a peak or a mistyped figure lifts little."""
    shift: Floats
    grain: Floats
    """What one case adds: 1 for counts, the least figure for a rate that is sometimes zero, and otherwise 0."""

    @classmethod
    def of(cls, window: Floats) -> "Scales":
        recent = window[..., -_SCALE_WEEKS:]
        usual, least = known_mean(np.sqrt(recent)) ** 2, np.where(recent > 0, recent, np.inf).min(-1)
        counts = ~(np.abs(recent - np.rint(recent)) > 0).any(-1)
        grain = np.where(counts, 1.0, np.where((recent == 0).any(-1), least, 0.0))
        return cls(usual, np.maximum(np.maximum(_SHIFT_SHARE * usual, grain), 1e-100), grain)

    def logs(self, window: Floats) -> Floats:
        """Zero is the usual figure."""
        return np.log((window + self.shift[..., None]) / (self.usual + self.shift)[..., None])


def describe(window: Floats, scales: Scales, anchor: int | Floats) -> tuple[Floats, Floats]:
    """The features of each series, and its roughness: the usual size of a second difference at figures like this one.

    The features of a series that has no figure for the anchor week mean nothing.
    """
    logs = scales.logs(window)
    now, known = or_zero(logs[..., -1:]), logs == logs
    recent = filled_back(np.concatenate([logs[..., -14:-1], now], -1))
    changes, longer = TREND_FACTOR * np.diff(recent), now - recent
    counting = np.sqrt(scales.grain / (or_zero(window[..., -1]) + scales.shift))
    roughness = _roughness(logs, now, _LEAST_ROUGHNESS + counting)
    extremes = _extremes(logs) - now
    own = _side_by_side(
        changes[..., -6:],
        longer[..., [-9, -14]],
        known[..., [-2, -3, -5, -9]] - 1.0,
        np.log(roughness + 0.02) + 1.5,
        2 * _momentum(logs)[..., None],
        2 * counting[..., None],
        now,
        or_zero(extremes),
        known_mean(logs[..., -26:])[..., None],
        np.log(np.minimum(known.sum(-1, keepdims=True), _SCALE_WEEKS) + 1) / 2 - 2,
        np.log(scales.shift / (scales.usual + scales.shift))[..., None] / 2 + 1,
    )
    # A series' peers are the target's other series. Smooth ones say more about the wave than rough ones.
    weights = (known[..., -1:] & known[..., -2:-1]) / (roughness[..., 2:] ** 2 + 0.02)
    strength = np.log1p(np.maximum(weights.sum(-2, keepdims=True) - weights, 0) / 10) / 3
    peers = _of_peers(_side_by_side(changes[..., -4:], longer[..., [-7, -11]], now, own[..., 19:20]), weights)
    calendar = np.broadcast_to(_calendar(anchor)[..., None, :], (*now.shape[:-1], CALENDAR_FEATURES))
    features = _side_by_side(own, strength, peers, _earlier_years(logs, now, weights), calendar)
    return np.clip(features, -5, 5), roughness[..., 2]


def _roughness(logs: Floats, now: Floats, assumed: Floats) -> Floats:
    """Over six weeks, over half a year, and over a year at figures like the newest."""
    excess = np.abs(np.diff(logs[..., -54:], 2)) - assumed[..., None]
    alike = np.exp(-((or_zero(logs[..., -53:-1]) - now) ** 2))
    views = (excess[..., -6:], 1.0), (excess[..., -26:], 1.0), (excess, alike)
    return np.stack([known_mean(part, weights=weights, doubt=1) + assumed for part, weights in views], -1)


def _momentum(logs: Floats) -> Floats:
    """How far one week's change has carried on into the next. Noise makes it negative."""
    changes = np.diff(logs[..., -53:])
    return known_mean(changes[..., 1:] * changes[..., :-1], doubt=1) / (known_mean(changes**2, doubt=1) + 1e-3)


def _extremes(logs: Floats) -> Floats:
    highest = [np.fmax.reduce(logs[..., -weeks:], -1) for weeks in (8, 26, _SCALE_WEEKS)]
    return np.stack([*highest, *(np.fmin.reduce(logs[..., -weeks:], -1) for weeks in (26, _SCALE_WEEKS))], -1)


def _earlier_years(logs: Floats, now: Floats, weights: Floats) -> Floats:
    """How the series and its peers moved around this week in earlier years, and how well one year repeats another."""
    places = WINDOW_WEEKS - 1 - YEAR_LAGS
    then = logs[..., places]
    moves = logs[..., places[:, None] + _YEAR_OFFSETS] - then[..., None]
    years = (then == then).sum(-1, keepdims=True)
    usual = known_mean(moves, -2, _YEAR_WEIGHTS[:, None], doubt=0.3)
    scatter = known_mean(np.abs(moves[..., 6] - usual[..., 6:7]))[..., None]
    height = known_mean(then - now, -1, _YEAR_WEIGHTS, doubt=0.3)[..., None]
    monthly = logs[..., -156:] - logs[..., -160:-4]
    later, earlier = monthly[..., 52:], monthly[..., :-52]
    later, earlier = or_zero(later + 0 * earlier), or_zero(earlier + 0 * later)
    size = np.sqrt((later**2).sum(-1) * (earlier**2).sum(-1))
    repeats = (2 * (later * earlier).sum(-1) / (size + 0.5))[..., None]
    peers = _of_peers(_side_by_side(1.5 * usual[..., [1, 3, 4, 6, 8]], height, repeats), weights * (years > 0))
    return _side_by_side(np.sqrt(years) / 1.5, 1.5 * usual, height, scatter, repeats, peers)


def _calendar(anchor: int | Floats) -> Floats:
    """A one, which says that the calendar is given, the time of year, and the weeks around Christmas."""
    angle = np.asarray(anchor, dtype=float)[..., None] * (2 * np.pi * 7 / YEAR_DAYS)
    waves = np.sin(angle * [0, 1, 1, 2, 2] + np.pi / 2 * np.array([1, 0, 1, 0, 1]))
    return _side_by_side(waves, holiday_terms(7.0 * np.asarray(anchor)))


def _of_peers(values: Floats, weights: Floats) -> Floats:
    """For each series, the weighted mean over all the others, or zero if there are none."""
    weighted, others = weights * values, weights.sum(-2, keepdims=True) - weights
    return (weighted.sum(-2, keepdims=True) - weighted) / (others + 1e-6) * (others > 1e-3)


def _side_by_side(*parts: Floats) -> Floats:
    return np.concatenate(parts, -1)
