"""Prometheus Alertmanager, through version 2 of its API.

Labels identify an alert there, so an end or a withdrawal carries the labels of its alert, and an `endsAt` of now.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import orjson

from weekcast.connectors.delivery.channel import Channel
from weekcast.connectors.delivery.webhook import Endpoint
from weekcast.connectors.net.http import HttpClient
from weekcast.schemas.outputs import Alert
from weekcast.schemas.settings.delivery import Alertmanager
from weekcast.schemas.times import DAY_SECONDS, to_datetime

_RESOLVED_SECONDS = 300
"""Alertmanager asks that a resolved alert be sent again for this long."""


class AlertmanagerChannel(Channel):
    batch = 100

    def __init__(self, settings: Alertmanager, http: HttpClient) -> None:
        self._endpoint = Endpoint(settings, http, "/api/v2/alerts")
        self._firing_seconds = settings.firing_days * DAY_SECONDS
        self.repeat_seconds = settings.repeat_seconds

    async def send(self, alerts: Sequence[Alert], now: float) -> None:
        await self._endpoint.post(orjson.dumps([self._entry(alert, now, now) for alert in alerts]))

    async def repeat(self, alerts: Sequence[Alert], sent_at: Mapping[str, float], now: float) -> None:
        closed = {alert.supersedes for alert in alerts}
        entries = [
            self._entry(alert, sent_at[alert.id], now)
            for alert in alerts
            if alert.id not in closed
            and now < self._ends_at(alert, sent_at[alert.id], now) + (_RESOLVED_SECONDS if alert.supersedes else 0)
        ]
        if entries:
            await self._endpoint.post(orjson.dumps(entries))

    def _ends_at(self, alert: Alert, sent_at: float, now: float) -> float:
        """An ongoing alert is renewed at each sending. One of 0.1.0 is not, since no record may ever end it."""
        if alert.supersedes:
            return sent_at
        return (now if alert.state else sent_at) + self._firing_seconds

    def _entry(self, alert: Alert, sent_at: float, now: float) -> dict[str, Any]:
        return {
            "labels": {
                "alertname": f"weekcast_{alert.kind}",
                "id": alert.supersedes or alert.id,
                "region": alert.region,
                **({"stratum": alert.stratum} if alert.stratum else {}),
                "week": alert.week,
            },
            "annotations": {
                "summary": alert.message,
                "signals": ", ".join(alert.signals),
                "evidence": orjson.dumps(alert.evidence).decode(),
            },
            "startsAt": to_datetime(sent_at),
            "endsAt": to_datetime(self._ends_at(alert, sent_at, now)),
        }
