"""What the book keeps of one alert, and the records that tell of its end."""

from typing import Any

from msgspec import Struct, structs

from weekcast.engine.alerting.episodes import listed, members, place, plain_name
from weekcast.schemas.outputs import Alert, AlertState
from weekcast.schemas.weeks import Calendar


class SentAlert(Struct):
    alert: Alert
    """As it was sent."""
    source: str
    rules: int | None
    """A digest of the settings under which it last held. Only under those is it withdrawn, and never if None."""
    withdrawal: Alert | None = None
    version: int = 1
    """Of the way in which that digest was made."""
    last: int | None = None
    """The last week of its episode so far."""
    ends: int | None = None
    """It ends once this week has closed, unless its episode goes on."""
    ended: bool = False
    followed: bool = False
    """Its end is to be sent. An alert of 0.1.0 is followed only if it outlasts the first update after the upgrade."""
    details: dict[str, Any] = {}
    """The parts of its evidence that have changed since it was sent."""

    @property
    def state(self) -> AlertState:
        return "withdrawn" if self.withdrawal else "ended" if self.ended else "ongoing"

    def present(self, calendar: Calendar) -> Alert:
        """The alert as it stands today."""
        last_week = self.alert.week if self.last is None else calendar.label(self.last)
        return structs.replace(
            self.alert, evidence=self.alert.evidence | self.details, state=self.state, last_week=last_week
        )

    def end_record(self, calendar: Calendar) -> Alert:
        """It has `supersedes`, so that a consumer that knows only alerts and withdrawals closes the alert."""
        alert = self.present(calendar)
        return structs.replace(
            alert,
            id=f"{alert.id}/ended",
            message=f"Ended: {self._named()} is over. Its last week was {alert.last_week}.",
            supersedes=alert.id,
        )

    def withdrawal_record(self) -> Alert:
        return structs.replace(
            self.alert,
            id=f"{self.alert.id}/withdrawn",
            message=f"Withdrawn: {self._named()} no longer holds, now that its data is corrected or more complete.",
            evidence={"source": self.source, "withdrawn": True},
            supersedes=self.alert.id,
            state="withdrawn",
        )

    def _named(self) -> str:
        alert, signals = self.alert, listed(list(map(plain_name, members(self.alert))))
        return f"the {alert.kind.replace('_', ' ')} alert for {signals}{place(alert.region)} in {alert.week}"
