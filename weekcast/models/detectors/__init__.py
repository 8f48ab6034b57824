"""Outbreak detectors. Each scores a week by the weeks before it alone."""

from weekcast.models.detectors.choice import Detector
from weekcast.models.detectors.contract import Scores, Weekly

__all__ = ["Detector", "Scores", "Weekly"]
