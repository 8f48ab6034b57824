"""The detector that the settings choose, and where it draws the line."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from weekcast.models.contract import Floats
from weekcast.models.detectors.adaptive import adaptive
from weekcast.models.detectors.contract import Judgement, Weekly
from weekcast.models.detectors.ears import ears
from weekcast.models.detectors.farrington import farrington
from weekcast.models.detectors.tails import critical_z
from weekcast.models.detectors.windows import median_before
from weekcast.schemas.settings.alerts import AlertSettings

_EBB_WEEKS = 5
_PUBLISHED = {"ears-c1": partial(ears, 1), "ears-c2": partial(ears, 2), "ears-c3": partial(ears, 3)}


@dataclass(frozen=True)
class Detector:
    """Judges series, and says which weeks are alarms."""

    settings: AlertSettings

    def judge(self, series: Weekly, first: int, watched: Floats) -> tuple[Judgement, NDArray[np.bool_]]:
        """The rows from `first` on, judged, and their alarms. `watched` says how many series each of those weeks has.

        Where a published method lacks the history it needs, the default one stands in.
        """
        settings, scores = self.settings, adaptive(series, first)
        shared = [critical_z(_share(settings.alpha or 0.03, max(count, 1))) for count in watched.tolist()]
        alarms = scores.z > np.array(shared)[:, None]
        # A season that ebbs more slowly than in other years is no outbreak.
        rates = (series.counts / series.exposure)[max(first - _EBB_WEEKS, 0) :]
        alarms &= ~(rates <= median_before(rates, _EBB_WEEKS))[-len(alarms) :]
        if settings.method == "default":
            return scores, alarms
        if settings.method == "farrington":
            own, alpha = farrington(settings.farrington, series, first), 0.01
        else:
            own, alpha = _PUBLISHED[settings.method](series, first), 0.001
        lacking = np.isnan(own.z)
        merged = Judgement(np.where(lacking, scores.expected, own.expected), np.where(lacking, scores.z, own.z))
        return merged, np.where(lacking, alarms, own.z > critical_z(settings.alpha or alpha))


def _share(alpha: float, watched: float) -> float:
    """Each series' chance of a false alarm. With six or more, all together get a sixth of what a lone one gets.

    A lone series is someone's deliberate choice. Many are screened for anything at all, and far tails fit less well.
    """
    return alpha / (watched * min(watched, 6))
