"""Options that say which deployment a command works on."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click
import msgspec
from msgspec import structs

from weekcast.cli.shared.options import FOLDER, calendar_choice, with_settings
from weekcast.schemas.settings import Settings
from weekcast.schemas.settings.kafka import KafkaSettings


def with_kafka(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add `--broker` and `--prefix`, which change `settings`. It goes below `with_settings`."""

    @click.option(
        "--broker", envvar="WEEKCAST_BROKER", metavar="HOST:PORT", help="Kafka's address.  [default: localhost:9092]"
    )
    @click.option("--prefix", envvar="WEEKCAST_PREFIX", help="Starts the topics' names.  [default: weekcast]")
    @wraps(command)
    def wrapper(settings: Settings, broker: str | None, prefix: str | None, **arguments: Any) -> Any:
        kafka = settings.kafka
        try:
            msgspec.convert({"prefix": prefix or kafka.prefix}, KafkaSettings)
        except msgspec.ValidationError:
            raise click.BadParameter("use up to 200 letters, digits and . _ -", param_hint="--prefix") from None
        kafka = structs.replace(kafka, brokers=broker or kafka.brokers, prefix=prefix or kafka.prefix)
        return command(settings=structs.replace(settings, kafka=kafka), **arguments)

    return wrapper


def with_deployment(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options of `with_settings` and `with_kafka`, and `--state`. Pass the command a `deployment`."""

    @click.option(
        "--state",
        type=FOLDER,
        envvar="WEEKCAST_STATE",
        metavar="DIR",
        help="The folder of `weekcast run`. [default: `state` in the settings, else Kafka]",
    )
    @with_settings
    @with_kafka
    @wraps(command)
    def wrapper(settings: Settings, state: Path | None, **arguments: Any) -> Any:
        from weekcast.operations.calendars import fixed_calendar, with_calendar
        from weekcast.operations.deployment import FolderDeployment, KafkaDeployment

        if state := named_folder(state, settings):
            settings = with_calendar(settings, fixed_calendar(calendar_choice(), state))
            return command(deployment=FolderDeployment(settings, state), **arguments)
        return command(deployment=KafkaDeployment(settings), **arguments)

    return wrapper


def named_folder(state: Path | None, settings: Settings) -> Path | None:
    """The folder that the running command works on, or None for Kafka. Flags outrank variables and settings."""
    if not kafka_was_named():
        return state or settings.state
    if _was_typed("state"):
        raise click.UsageError("--state names a folder, and --kafka, --broker and --prefix name Kafka: give only one")
    return None


def kafka_was_named() -> bool:
    """Whether a flag of the running command asks for Kafka."""
    return any(map(_was_typed, ("kafka", "broker", "prefix")))


def _was_typed(name: str) -> bool:
    return click.get_current_context().get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE
