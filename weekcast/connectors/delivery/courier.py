"""Bring one destination every alert that it has not had.

There is no queue to lose: what is due follows from the deployment's alerts and the notes of what was sent. A note is
written after the destination has the alert, so a crash between the two repeats one message and drops none.
"""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

from weekcast.connectors.delivery.channel import Channel, NotDelivered
from weekcast.connectors.net.backoff import LONGEST_WAIT_SECONDS, Backoff
from weekcast.connectors.storage.folder import InUse
from weekcast.connectors.storage.notes import Notes
from weekcast.connectors.storage.store import IsHeld
from weekcast.engine.geography import Geography
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.outputs import Alert
from weekcast.schemas.regions import normal_region
from weekcast.schemas.settings import Settings
from weekcast.schemas.settings.delivery import Destination
from weekcast.schemas.times import WEEK_SECONDS

_ATTEMPTS_ONCE = 3
_LONGEST_WAIT_ONCE_SECONDS = 60.0
_log = logging.getLogger(__name__)


class Courier:
    """`key` stands for the destination in the notes."""

    def __init__(self, name: str, key: str, channel: Channel, destination: Destination, settings: Settings) -> None:
        self.name, self.key, self.channel = name, key, channel
        self.delivered = 0
        self._prefix, self._settings = f"delivered/1/{key}/", settings
        self._kinds, self._regions = destination.kinds, set(map(normal_region, destination.regions))
        self._geography = Geography(settings.groups)
        delay = max([settings.delay, *(target.delay or 0 for target in settings.targets)])
        self._oldest_seconds = (settings.delivery.max_age_weeks + delay) * WEEK_SECONDS
        self._alerts: dict[str, Alert] = {}
        self._sent_at: dict[str, float] = {}
        self._unnoted: dict[str, bytes] = {}
        self._failures: Counter[str] = Counter()
        self._news = asyncio.Event()

    def recall(self, notes: Notes) -> None:
        """Read what was sent before, by any process."""
        self._sent_at |= {name.removeprefix(self._prefix): float(at) for name, at in notes.read(self._prefix).items()}

    def take(self, alerts: Iterable[Alert]) -> None:
        """Learn of alerts. Repeats do no harm."""
        new = {alert.id: alert for alert in alerts if alert.id not in self._alerts and self._wants(alert)}
        self._alerts |= new
        now = time.time()
        unsent = (alert for alert in new.values() if not alert.supersedes and alert.id not in self._sent_at)
        if old := sum(self._is_history(alert, now) for alert in unsent):
            _log.info("%s: %d alerts about weeks long past are not sent", self.name, old)
        self._news.set()

    def due(self) -> list[Alert]:
        """In order, except that those which failed come last, so that one which is refused blocks no other."""
        now, withdrawn = time.time(), {alert.supersedes for alert in self._alerts.values() if alert.withdraws}

        def is_due(alert: Alert) -> bool:
            if alert.supersedes:
                return alert.supersedes in self._sent_at and (alert.withdraws or alert.supersedes not in withdrawn)
            return alert.id not in withdrawn and not self._is_history(alert, now)

        unsent = (alert for alert in self._alerts.values() if alert.id not in self._sent_at)
        return sorted(filter(is_due, unsent), key=lambda alert: self._failures[alert.id])

    async def follow(self, notes: Notes, is_held: IsHeld) -> None:
        """Until cancelled."""
        while True:
            self._news.clear()
            await self.catch_up(notes, is_held, patient=True)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._news.wait(), self.channel.repeat_seconds)

    async def catch_up(self, notes: Notes, is_held: IsHeld, patient: bool = False) -> None:
        """Send all that is due. Unless `patient`, raise `NotDelivered` after a few failures in a row.

        Raise `InUse` if the destination's lock is lost, since another process may have sent the same.
        """
        backoff = Backoff(self._settings.delivery.retry_seconds)
        while True:
            try:
                await self._note(notes)
                while is_held() and (due := self.due()[: self.channel.batch]):
                    await self._send(due)
                    await self._note(notes)
                    backoff.failures = 0
                if not is_held():
                    raise InUse(f"the lock of {self.name} is lost")
                sent = [alert for alert in self._alerts.values() if alert.id in self._sent_at]
                return await self.channel.repeat(sent, self._sent_at, time.time())
            except NotDelivered as error:
                pause = backoff.next_seconds(min(error.wait_seconds, LONGEST_WAIT_SECONDS))
                if not patient and (backoff.failures >= _ATTEMPTS_ONCE or pause > _LONGEST_WAIT_ONCE_SECONDS):
                    raise
                _log.warning("%s: %s; %d alerts wait; trying again in %.0f s", self.name, error, len(self.due()), pause)
                await asyncio.sleep(pause)

    async def _send(self, alerts: list[Alert]) -> None:
        now, ids = time.time(), [alert.id for alert in alerts]
        self._failures.update(ids)
        await self.channel.send(alerts, now)
        self._sent_at |= dict.fromkeys(ids, now)
        self.delivered += len(ids)
        self._unnoted |= {self._prefix + one: b"%f" % now for one in ids}
        _log.info("%s: delivered %s", self.name, ids[0] if len(ids) == 1 else f"{len(ids)} alerts")

    async def _note(self, notes: Notes) -> None:
        """While this fails nothing more is sent, since a restart would send it all again."""
        try:
            if self._unnoted:
                await asyncio.to_thread(notes.write, self._unnoted)
        except WeekcastError as error:
            raise NotDelivered(f"cannot note what was sent: {error}") from None
        self._unnoted = {}

    def _wants(self, alert: Alert) -> bool:
        is_near = not self._regions or any(self._geography.nested(alert.region, one) for one in self._regions)
        return is_near and (not self._kinds or alert.kind in self._kinds)

    def _is_history(self, alert: Alert, now: float) -> bool:
        calendar = self._settings.calendar
        return now - calendar.end(calendar.parse(alert.week)) > self._oldest_seconds
