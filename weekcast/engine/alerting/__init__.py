"""Find episodes of each kind, and alert once for each."""

from weekcast.engine.alerting.alerts import Alerts
from weekcast.engine.alerting.first_reports import FirstReportWatch
from weekcast.engine.alerting.outbreaks import OutbreakWatch
from weekcast.engine.alerting.silences import OutageWatch
from weekcast.engine.alerting.syndromes import SyndromeWatch
from weekcast.engine.alerting.thresholds import ThresholdWatch

__all__ = ["Alerts", "FirstReportWatch", "OutageWatch", "OutbreakWatch", "SyndromeWatch", "ThresholdWatch"]
