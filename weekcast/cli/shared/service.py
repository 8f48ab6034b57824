"""What the commands that run or feed the pipeline share: options for views and logs, and SIGTERM."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

import click
from msgspec import structs

from weekcast.schemas.settings import Settings

final_option = click.option("--final", is_flag=True, help="Close the input's last week, which is known to be whole.")


def with_web(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add `--host` and `--port`, which change `settings`. It goes below `with_settings`."""

    @click.option("--host", envvar="WEEKCAST_HOST", help="The address of the views.  [default: 127.0.0.1]")
    @click.option(
        "--port",
        type=click.IntRange(1, 65_535),
        envvar="WEEKCAST_PORT",
        help="Their port.  [default: the first free one from 6066]",
    )
    @wraps(command)
    def wrapper(settings: Settings, host: str | None, port: int | None, **arguments: Any) -> Any:
        web = structs.replace(settings.web, host=host or settings.web.host, port=port or settings.web.port)
        return command(settings=structs.replace(settings, web=web), **arguments)

    return wrapper


def with_logs(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add `--log-format` and `--verbose`, and log to standard error while the command runs."""

    @click.option(
        "--log-format",
        type=click.Choice(["text", "json"]),
        default="text",
        envvar="WEEKCAST_LOG_FORMAT",
        help="With json, each log line is one object.",
    )
    @click.option("--verbose", "-v", is_flag=True, help="Log what Faust and the Kafka clients do, too.")
    @wraps(command)
    def wrapper(log_format: str, verbose: bool, **arguments: Any) -> Any:
        from weekcast.cli.shared.logs import logging_to_stderr

        with logging_to_stderr(log_format == "json", verbose):
            return command(**arguments)

    return wrapper


@contextmanager
def interrupted_by_sigterm() -> Iterator[None]:
    """Treat SIGTERM as Ctrl-C, so that state is stored on the way out."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, earlier)
