"""What each kind of destination does."""

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.outputs import Alert
from weekcast.schemas.settings.delivery import Destination


class NotDelivered(WeekcastError):
    """An attempt failed. The message holds no part of the address but its host: any other may be a secret."""

    def __init__(self, problem: str, wait_seconds: float = 0.0) -> None:
        super().__init__(problem)
        self.wait_seconds = wait_seconds
        """How long the destination asked to be left alone."""


class Channel(ABC):
    """One destination."""

    batch = 1
    """The most alerts that go in one message."""
    repeat_seconds: float | None = None
    """How often it needs `repeat`."""

    @abstractmethod
    async def send(self, alerts: Sequence[Alert], now: float) -> None:
        """Hand them over, or raise `NotDelivered`."""

    async def repeat(self, alerts: Sequence[Alert], sent_at: Mapping[str, float], now: float) -> None:  # noqa: B027
        """Remind a destination that forgets of the alerts it was sent."""


def address(destination: Destination) -> str:
    return from_environment(destination.url_env) if destination.url_env else destination.url or ""


def from_environment(variable: str) -> str:
    if not (value := os.environ.get(variable, "").strip()):
        raise WeekcastError(f"the environment variable {variable} is not set")
    return value
