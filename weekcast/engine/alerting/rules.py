"""Which settings an alert rests on.

An alert is withdrawn when corrected data no longer support it, and never because the settings have changed. So each
is stored with a digest of its own settings, which those of other targets and other kinds of alert do not touch.
"""

from functools import cache

from weekcast.schemas.outputs import Alert, AlertKind
from weekcast.schemas.series import Series
from weekcast.schemas.settings import Settings
from weekcast.schemas.settings.digest import settings_digest
from weekcast.schemas.sources import OFFICIAL

DIGEST_VERSION = 2


class AlertRules:
    """The digests of one deployment's settings."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._digest = cache(self._make)

    def digest(self, alert: Alert, source: str) -> int:
        series = Series(alert.signals[0], alert.region, alert.stratum or "") if source == OFFICIAL else None
        return self._digest(alert.kind, alert.region, series)

    def _make(self, kind: AlertKind, region: str, series: Series | None) -> int:
        settings = self._settings
        section = settings.syndromes if kind == "new_syndrome" else settings.alerts
        target = settings.target(*series) if series else None
        if target and kind == "outbreak":  # The detector reads the figures alone, and no model's settings.
            return settings_digest(section, target.exclude, target.definition_changes)
        return settings_digest(section, settings.groups.get(region), target)
