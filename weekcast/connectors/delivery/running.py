"""Run, check or try the destinations that the settings name."""

import asyncio
import hashlib
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, asynccontextmanager
from functools import partial
from typing import Protocol

from weekcast.connectors.delivery.alertmanager import AlertmanagerChannel
from weekcast.connectors.delivery.channel import Channel, NotDelivered
from weekcast.connectors.delivery.chat import ChatChannel
from weekcast.connectors.delivery.courier import Courier
from weekcast.connectors.delivery.webhook import WebhookChannel
from weekcast.connectors.net.http import HttpClient
from weekcast.connectors.net.tasks import together
from weekcast.connectors.storage.folder import InUse
from weekcast.connectors.storage.notes import Notes
from weekcast.connectors.storage.store import IsHeld
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.outputs import Alert, output_id
from weekcast.schemas.settings import Settings
from weekcast.schemas.settings.delivery import DeliverySettings, Destination

_TIMEOUT_SECONDS = 15.0
_STANDBY_SECONDS = 5.0
_log = logging.getLogger(__name__)


class Origin(Protocol):
    """What delivery needs of a deployment."""

    @property
    def settings(self) -> Settings: ...

    @property
    def lock_expiry_seconds(self) -> float: ...

    def notes(self) -> Notes: ...

    def lock(self, name: str) -> AbstractContextManager[IsHeld]: ...


async def deliver_alerts(origin: Origin, batches: AsyncIterator[Sequence[Alert]], once: bool) -> int:
    """Deliver until cancelled or, with `once`, only the first batch. Return how many alerts went out.

    The first batch must hold every alert so far, so that none is sent which has since been withdrawn.
    """
    async with _couriers(origin.settings) as couriers:
        first = await anext(batches)
        for courier in couriers:
            await asyncio.to_thread(courier.recall, origin.notes())
            courier.take(first)

        async def listen() -> None:
            async for alerts in batches:
                for courier in couriers:
                    courier.take(alerts)

        serve = partial(_serve_alone, origin, once)
        await (_each(couriers, serve) if once else together([listen(), *map(serve, couriers)]))
    return sum(courier.delivered for courier in couriers)


async def _serve_alone(origin: Origin, once: bool, courier: Courier) -> None:
    """While another process serves the destination, stand by or, with `once`, leave it to that one."""
    notes, has_said, given_up_at = origin.notes(), False, time.monotonic() + origin.lock_expiry_seconds
    while True:
        try:
            with ExitStack() as stack:
                is_held = await asyncio.to_thread(stack.enter_context, origin.lock(f"delivery-{courier.key}"))
                await asyncio.to_thread(courier.recall, notes)
                return await (courier.catch_up if once else courier.follow)(notes, is_held)
        except InUse:
            if not has_said:
                _log.info("%s: another weekcast is delivering the alerts of %s", courier.name, origin)
            if once and time.monotonic() >= given_up_at:
                return
            has_said = True
        except WeekcastError as error:  # The brokers may be away for a while.
            if once:
                raise
            _log.warning("%s: %s; trying again", courier.name, error)
        await asyncio.sleep(_STANDBY_SECONDS)


async def check_destinations(settings: Settings) -> list[str]:
    """The destinations' names, or `WeekcastError` if the settings of one are unusable. Nothing is sent."""
    async with _couriers(settings) as couriers:
        return [courier.name for courier in couriers]


async def send_test(settings: Settings) -> list[str]:
    """Send each destination an alert that says it is a test, and return their names."""
    now = time.time()
    week = settings.calendar.label(settings.calendar.week_of(now))
    message = "This is a test of weekcast's alert delivery. Nothing is wrong."
    alert = Alert(output_id("test", int(now)), "feed_outage", "test", week, [], message, {"test": True})
    async with _couriers(settings) as couriers:
        await _each(couriers, lambda courier: courier.channel.send([alert], now))
    return [courier.name for courier in couriers]


async def _each(couriers: list[Courier], job: Callable[[Courier], Awaitable[None]]) -> None:
    """One's failure is raised only when the others have finished."""
    failures = []

    async def attempt(courier: Courier) -> None:
        try:
            await job(courier)
        except NotDelivered as error:
            failures.append(f"{courier.name}: {error}")

    await together(map(attempt, couriers))
    if failures:
        raise WeekcastError("not delivered to " + "; ".join(sorted(failures)))


@asynccontextmanager
async def _couriers(settings: Settings) -> AsyncIterator[list[Courier]]:
    async with HttpClient(timeout_seconds=_TIMEOUT_SECONDS) as http:
        couriers: dict[str, Courier] = {}
        for kind, number, destination, make in _channels(settings.delivery, http):
            name = f"{kind} {destination.name or number}"
            identity = f"{kind} {destination.name or destination.url_env or destination.url}"
            key = hashlib.sha256(identity.encode()).hexdigest()[:16]
            if key in couriers:
                raise WeekcastError(f"{name} repeats {couriers[key].name}: remove it, or give each its own `name`")
            try:
                couriers[key] = Courier(name, key, make(), destination, settings)
            except WeekcastError as error:
                raise WeekcastError(f"delivery to {name}: {error}") from None
        yield list(couriers.values())


def _channels(
    delivery: DeliverySettings, http: HttpClient
) -> Iterator[tuple[str, int, Destination, Callable[[], Channel]]]:
    for number, webhook in enumerate(delivery.webhook, 1):
        yield "webhook", number, webhook, partial(WebhookChannel, webhook, http)
    for number, alertmanager in enumerate(delivery.alertmanager, 1):
        yield "alertmanager", number, alertmanager, partial(AlertmanagerChannel, alertmanager, http)
    for number, chat in enumerate(delivery.apprise, 1):
        yield "apprise", number, chat, partial(ChatChannel, chat)
