"""Analysts' marks for the views, which must not wait for the notes at every request."""

import asyncio
import logging
import time
from collections.abc import Callable, Mapping

from weekcast.connectors.alert_marks import read_assessments, write_marks
from weekcast.connectors.storage.notes import Notes
from weekcast.engine.alerting import Alerts
from weekcast.schemas.assessments import Assessment, Mark
from weekcast.schemas.errors import WeekcastError

_FRESH_SECONDS = 2.0
_PATIENCE_SECONDS, _FIRST_PATIENCE_SECONDS = 0.1, 5.0
_log = logging.getLogger(__name__)


class AlertDesk:
    """A `Desk`. If reading the notes is slow or fails, a view gets the marks as they were last read."""

    def __init__(self, notes: Notes, alerts: Callable[[], Alerts]) -> None:
        self._notes, self._alerts = notes, alerts
        self._known: dict[str, Assessment] = {}
        self._read_at: float | None = None
        self._reading: asyncio.Task[None] | None = None
        self._lock = asyncio.Lock()

    async def assessments(self) -> Mapping[str, Assessment]:
        if self._read_at is None or time.monotonic() - self._read_at > _FRESH_SECONDS:
            if self._reading is None or self._reading.done():
                self._reading = asyncio.create_task(self._read())
            patience = _FIRST_PATIENCE_SECONDS if self._read_at is None else _PATIENCE_SECONDS
            await asyncio.wait([self._reading], timeout=patience)
        return self._known

    async def mark(self, alert_id: str, mark: Mark) -> None:
        self._alerts().required(alert_id)
        async with self._lock:  # A reading that began earlier would not have this mark.
            await asyncio.to_thread(write_marks, self._notes, [alert_id], mark)
            earlier = self._known.get(alert_id, Assessment()).entries
            self._known = self._known | {alert_id: Assessment.of([*earlier, mark])}

    async def _read(self) -> None:
        async with self._lock:
            try:
                self._known = await asyncio.to_thread(read_assessments, self._notes)
            except WeekcastError as error:
                _log.warning("cannot read the analysts' marks: %s", error)
            self._read_at = time.monotonic()
