"""What other series say about one: other targets of its region, and peers whose figures have come sooner.

Arrays are logs by series and week, or by series, other target and week. The anchor is `STEPS` before the last week.
"""

import numpy as np

from weekcast.models.contract import Floats
from weekcast.models.maths.gaps import filled_back, known_mean, or_zero
from weekcast.models.outlook.prior import STEPS

WEEKS = 53 + STEPS
TERMS = 4


def from_related(own: Floats, related: Floats) -> tuple[Floats, Floats]:
    """How far other targets have lately risen beyond the series, over four spans, and their change since its anchor.

    Each is scaled to the series by its slope over the last year, and counts by its squared correlation.
    """
    own, past = own[:, None, :-STEPS], related[..., :-STEPS]
    mine, theirs = own[..., 2:] - own[..., :-2], past[..., 2:] - past[..., :-2]
    mine, theirs = or_zero(mine + 0 * theirs), or_zero(theirs + 0 * mine)
    product, square = (mine * theirs).sum(-1, keepdims=True), (theirs**2).sum(-1, keepdims=True)
    slope = product / (square + 0.05)
    weights = (np.maximum(product, 0) / (np.sqrt(square * (mine**2).sum(-1, keepdims=True)) + 0.1)) ** 2
    weights /= np.maximum(weights.sum(1, keepdims=True), 1)
    apart = slope * past[..., -12:] - own[..., -12:]
    apart[..., -1] = np.where(np.isnan(apart[..., -1]), apart[..., -2], apart[..., -1])  # It may come a week later.
    apart = filled_back(apart)
    before = np.stack([apart[..., -2], apart[..., -4:-1].mean(-1), apart[..., :-1].mean(-1)], -1)
    spans = np.concatenate([apart[..., -1:] - before, apart[..., -2:-1] - apart[..., -3:-2]], -1)
    since = slope * (related[..., -STEPS:] - past[..., -1:])
    # A target that hardly goes with the series tells of no change, which is not the same as a change of zero.
    told = (weights * (since == since)).sum(1)
    ahead = np.stack([known_mean(since, 1, weights), told])
    return (np.clip(or_zero(spans), -1, 1) * weights).sum(1), ahead


def from_peers(logs: Floats) -> Floats:
    """The mean change since the anchor among the series that have later figures, and how far it is to be believed."""
    since = (logs[:, -STEPS:] - logs[:, -STEPS - 1, None]).T
    count = (since == since).sum(-1)
    return np.stack([known_mean(since), count / (count + 2)])[:, None]


def lead(ahead: Floats, trend: Floats) -> Floats:
    """By series and step: how far others' changes have run beyond the trend, carried on past their last figure."""
    change, belief = ahead
    beyond = np.where(belief > 0, belief * np.clip(change - trend, -1, 1), np.nan)
    padded = np.concatenate([np.zeros((len(beyond), 1)), beyond], -1)
    return filled_back(padded[:, ::-1])[:, -2::-1]
