"""The Faust application, with what weekcast does not want of it taken out."""

import errno
import logging
import socket
from collections.abc import Awaitable, Callable
from typing import Any

import faust
from faust.web.base import BlueprintManager

from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings.web import WebSettings

_FIRST_PORT = 6066
_QUEUED_BATCHES = 2


class App(faust.App):
    """Keeps nothing on disk and serves none of Faust's own views, of which `/table/` shows state to anyone."""

    logger = logging.getLogger("faust")

    def __init__(self, name: str, web: WebSettings | None, **options: Any) -> None:
        if web:
            options |= {"web_bind": web.host, "web_host": web.host, "web_port": _free_port(web)}
        super().__init__(name, web_enabled=bool(web), stream_buffer_maxsize=_QUEUED_BATCHES, **options)
        self.on_crash: Callable[[BaseException], None] = lambda reason: None

    def remove_stock_views(self) -> None:
        self.web.blueprints = BlueprintManager()

    def every(self, seconds: float, name: str, work: Callable[[], Awaitable[None]]) -> None:
        self.timer(seconds, name=name, traced=False)(work)

    async def on_first_start(self) -> None:
        """Faust would make its data folder here."""

    def _crash(self, reason: BaseException) -> None:
        super()._crash(reason)
        self.loop.call_soon_threadsafe(self.on_crash, reason)


def _free_port(web: WebSettings) -> int:
    family = socket.AF_INET6 if ":" in web.host else socket.AF_INET
    for port in [web.port] if web.port else range(_FIRST_PORT, _FIRST_PORT + 100):
        try:
            socket.create_server((web.host, port), family=family).close()
            return port
        except OSError as error:
            if web.port or error.errno != errno.EADDRINUSE:
                raise WeekcastError(f"cannot serve on {web.host}:{port}: {error.strerror}") from None
    raise WeekcastError(f"no free port on {web.host} from {_FIRST_PORT} to {port}: pass --port")
