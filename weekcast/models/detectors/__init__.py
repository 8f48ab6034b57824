"""Outbreak detectors. Each scores a week by the weeks before it alone."""

from weekcast.models.detectors.choice import Detector
from weekcast.models.detectors.contract import Judgement, Weekly

__all__ = ["Detector", "Judgement", "Weekly"]
