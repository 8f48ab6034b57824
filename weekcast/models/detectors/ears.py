"""The C1, C2 and C3 methods of CDC's Early Aberration Reporting System, as in `earsC` of R's `surveillance`."""

import numpy as np

from weekcast.models.detectors.contract import Judgement, Weekly
from weekcast.models.detectors.windows import lagged, windows_before

_BASELINE_WEEKS = 7
_GUARD_WEEKS = 2


def ears(variant: int, series: Weekly, first: int) -> Judgement:
    """Judge the rows from `first` on. As in R, C3 adds up the two weeks before and leaves out the week itself."""
    counts = series.counts
    baseline = windows_before(lagged(counts, 0 if variant == 1 else _GUARD_WEEKS, np.nan), _BASELINE_WEEKS)
    mean, spread = baseline.mean(axis=-1), baseline.std(axis=-1, ddof=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        z = np.where(counts == mean, 0.0, (counts - mean) / spread)
    if variant == 3:
        excess = np.maximum(z - 1, 0)
        z = np.where((counts == 0) | (spread == 0), 0.0, lagged(excess, 1, np.nan) + lagged(excess, 2, np.nan))
    return Judgement(mean[first:], z[first:])
