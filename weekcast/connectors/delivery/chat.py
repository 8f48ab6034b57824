"""Mail and chat, through Apprise."""

import asyncio
import logging
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from weekcast.connectors.delivery.channel import Channel, NotDelivered, address
from weekcast.schemas.countries import place_name
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.outputs import Alert
from weekcast.schemas.settings.delivery import Destination
from weekcast.schemas.wording import shortened

_MARKUP = re.compile(r"[<>\[\]*`~|@#\\]|&(?=#?\w+;)|:(?=//)|(?<![^\W_])_|_(?![^\W_])")
_TO_FULL_WIDTH = 0xFEE0
_ALERT_CHARS = 1_000
_TITLE_CHARS = 150


class ChatChannel(Channel):
    """Alerts that wait together share a message."""

    batch = 10

    def __init__(self, settings: Destination) -> None:
        import apprise

        # Its messages quote addresses and replies, and it hides only what it takes for a secret.
        log = logging.getLogger("apprise")
        log.propagate = False
        log.addHandler(logging.NullHandler())
        service = apprise.Apprise.instantiate(address(settings))
        if service is None:
            raise WeekcastError("Apprise cannot use its address: see https://github.com/caronc/apprise/wiki")
        service.overflow_mode = apprise.OverflowMode.SPLIT
        self._service_name, self._apprise = service.service_name, apprise.Apprise(service)
        # A service that hangs must not take the threads that the other destinations and the pipeline share.
        self._thread = ThreadPoolExecutor(1)

    async def send(self, alerts: Sequence[Alert], now: float) -> None:
        title = _heading(alerts[0]) if len(alerts) == 1 else f"{len(alerts)} alerts"
        urgency = "info" if all(alert.supersedes for alert in alerts) else "warning"
        body = "\n\n".join(plain(f"{_heading(alert)}: {_with_hints(alert)}", _ALERT_CHARS) for alert in alerts)

        def notify() -> bool:
            return bool(self._apprise.notify(body, plain(f"weekcast: {title}", _TITLE_CHARS), urgency, "text"))

        if not await asyncio.get_running_loop().run_in_executor(self._thread, notify):
            raise NotDelivered(f"{self._service_name} did not take it: `apprise -vv -b test ADDRESS` shows why")


def plain(text: str, most_chars: int) -> str:
    r"""One line that no service reads as markup, a link or a mention.

    Services differ in how they escape, and some cannot, so such characters become their full-width twins.

    >>> plain("<!channel> @all\r\nBcc: [a](http://b) Febbre_alta", 100)
    '＜!channel＞ ＠all Bcc: ［a］(http：//b) Febbre_alta'
    """
    line = " ".join("".join(char if char.isprintable() else " " for char in text).split())
    return _MARKUP.sub(lambda found: chr(ord(found[0]) + _TO_FULL_WIDTH), shortened(line, most_chars))


def _with_hints(alert: Alert) -> str:
    return " ".join([alert.message, *(() if alert.supersedes else alert.evidence.get("hints", ()))])


def _heading(alert: Alert) -> str:
    kind = alert.kind.replace("_", " ")
    what = f"{'Withdrawn' if alert.withdraws else 'Ended'}: {kind}" if alert.supersedes else kind.capitalize()
    return ", ".join(filter(None, (what, place_name(alert.region), alert.stratum, alert.week)))
