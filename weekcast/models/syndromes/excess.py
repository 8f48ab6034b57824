"""Whether more authors share a pattern than its history explains."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from weekcast.models.detectors.tails import count_z

_PRIOR_AUTHORS, _PRIOR_OTHERS = 0.5, 5.0
_LEAST_VARIATION = 0.2


class PatternCount(NamedTuple):
    """One pattern in one region and week."""

    authors: int
    posts: float
    with_each: Sequence[int]
    """How many authors had each of its symptoms, with or without the others."""


def excess(now: PatternCount, past: Sequence[PatternCount], is_open: bool) -> tuple[float, float]:
    """The expected number of authors, and the normal score of the number seen.

    The expectation grows with the number of posts, and with each symptom on its own: in a wave of fever, more people
    have fever with anything else by chance. A week that is open is compared with a whole one.

    >>> round(excess(PatternCount(8, 1000, [508, 28]), [PatternCount(2, 1000, [102, 22])] * 10, False)[0])
    10
    """
    counts = [one.authors for one in past]
    mean, total = fmean(counts), sum(counts) + _PRIOR_AUTHORS
    usual = [fmean(authors) for authors in zip(*(one.with_each for one in past), strict=True)]
    growths = [
        (present - now.authors + _PRIOR_OTHERS) / (before - mean + _PRIOR_OTHERS)
        for present, before in zip(now.with_each, usual, strict=True)
    ]
    expected = total / len(past) * max(*growths, now.posts / fmean([one.posts for one in past]), float(is_open))
    # One earlier cluster must not hide the next, so the highest week adds nothing to the variation.
    calm = sorted(counts)[:-1] or [0]
    variation = max(_LEAST_VARIATION**2, (fmean([n * (n - 1) for n in calm]) + 1) / (fmean(calm) ** 2 + 1) - 1)
    variance = expected + expected**2 * (1 / total + variation)
    return expected, float(count_z(*np.array([now.authors, expected, variance])))
