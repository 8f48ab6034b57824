"""Where alerts are delivered."""

from typing import Annotated

from msgspec import Meta

from weekcast.schemas.outputs import AlertKind
from weekcast.schemas.settings.base import Section


class Destination(Section, frozen=True):
    """A `[[delivery.apprise]]` table, and what the other kinds of destination share with it."""

    url: str | None = None
    url_env: str | None = None
    """The environment variable with the address, which keeps a secret one out of this file."""
    name: str | None = None
    """Names it in logs and in the record of what it was sent, so that its address can change."""
    kinds: tuple[AlertKind, ...] = ()
    """Only these kinds of alert. Empty is all."""
    regions: tuple[str, ...] = ()
    """Only alerts about these regions, their parts, or what they are part of. Empty is all."""

    def __post_init__(self) -> None:
        if bool(self.url) == bool(self.url_env):
            raise ValueError("a destination needs either `url` or `url_env`")


class HttpDestination(Destination, frozen=True):
    """What webhooks and Alertmanager share."""

    token_env: str | None = None
    """The environment variable with a bearer token."""


class Webhook(HttpDestination, frozen=True):
    """A `[[delivery.webhook]]` table."""

    secret_env: str | None = None
    """The environment variable with a Standard Webhooks secret, with which each request is signed."""


class Alertmanager(HttpDestination, frozen=True):
    """A `[[delivery.alertmanager]]` table. Each member of a cluster needs its own."""

    firing_days: Annotated[float, Meta(gt=0, le=366)] = 7.0
    """How long an ongoing alert goes on firing after weekcast last sent it."""
    repeat_seconds: Annotated[float, Meta(gt=0)] = 60.0
    """Between sendings of the alerts that fire, which Alertmanager forgets when it restarts."""


class DeliverySettings(Section, frozen=True):
    """The `[delivery]` table."""

    max_age_weeks: Annotated[float, Meta(gt=0)] = 4.0
    """An alert is history, and is not sent, once its week ended this long ago plus the longest reporting delay."""
    retry_seconds: Annotated[float, Meta(gt=0)] = 1.0
    """The first pause after a failure. It doubles, up to five minutes."""
    webhook: tuple[Webhook, ...] = ()
    alertmanager: tuple[Alertmanager, ...] = ()
    apprise: tuple[Destination, ...] = ()

    @property
    def count(self) -> int:
        return len(self.webhook) + len(self.alertmanager) + len(self.apprise)
