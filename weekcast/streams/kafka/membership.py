"""Who may join the group of workers, and what to say when the brokers refuse one.

A worker names the group's protocol after its version and settings. The brokers admit only workers that give the same
name, so no two count or model by different rules at the same time.
"""

from importlib.metadata import version
from pathlib import Path

from aiokafka import errors
from faust.assignor import PartitionAssignor
from xxhash import xxh3_64_hexdigest

from weekcast.connectors.kafka.topics import group_protocol
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings import Settings
from weekcast.schemas.settings.digest import settings_digest
from weekcast.schemas.settings.kafka import KafkaSettings

_OWN_TO_EACH_WORKER = {"state", "inbox", "imports", "feeds", "delivery", "kafka", "web"}
"""Settings that change no count, nowcast or alert."""
_DIGEST_CHARS = 8

_ADVICE: dict[type[BaseException], str] = {
    errors.InvalidSessionTimeoutError: (
        "`kafka.session_seconds` is {kafka.session_seconds:g}, and must lie between the brokers' "
        "group.min.session.timeout.ms and group.max.session.timeout.ms (by default 6 seconds and 30 minutes)"
    ),
    errors.GroupAuthorizationFailedError: "its ACLs must let it read the consumer group {kafka.prefix}",
    errors.TopicAuthorizationFailedError: "its ACLs must let it read and write the topics {kafka.prefix}.*",
    errors.TransactionalIdAuthorizationFailed: "its ACLs must let it write the transactional ids {kafka.prefix}.*",
    errors.ClusterAuthorizationFailedError: "its ACLs must allow idempotent writes",
    errors.InvalidTransactionTimeout: "the brokers' transaction.max.timeout.ms is too low: restore its default",
    errors.InvalidGroupIdError: "the prefix {kafka.prefix} cannot name a consumer group",
    errors.UnsupportedVersionError: "the brokers are too old",
}


def protocol_name(settings: Settings) -> str:
    """The version, and a digest of each table of the settings with the content of the files that it names."""
    shared = (name for name in settings.__struct_fields__ if name not in _OWN_TO_EACH_WORKER)
    digests = {name: f"{settings_digest(getattr(settings, name), file_key=_content):016x}" for name in shared}
    parts = (f"{name}={digest[:_DIGEST_CHARS]}" for name, digest in digests.items())
    return " ".join([f"version={version('weekcast')}", *parts])


def assignor_named(protocol: str) -> type[PartitionAssignor]:
    class Assignor(PartitionAssignor):
        @property
        def name(self) -> str:
            return protocol

    return Assignor


def refusal(kafka: KafkaSettings, error: BaseException | None) -> WeekcastError | None:
    """What to tell the user, if the error or its cause is one that trying again cannot mend."""
    if error is None:
        return None
    if advice := _ADVICE.get(type(error)):
        cause = type(error).__name__
        return WeekcastError(f"Kafka at {kafka.brokers} refused this worker ({cause}): {advice.format(kafka=kafka)}")
    return refusal(kafka, error.__cause__)


def disagreement(kafka: KafkaSettings, protocol: str) -> WeekcastError:
    """Why the group does not admit a worker with this protocol."""
    theirs = (group_protocol(kafka) or "").split()
    names = [part.partition("=")[0] for part in protocol.split() if part not in theirs]
    if "version" in names:
        cause = "another version of weekcast, or another program"
    else:
        cause = f"other settings or files for {', '.join(f'`{name}`' for name in names)}"
    return WeekcastError(
        f"the running workers of {kafka.prefix} have {cause}, and their counts must not be mixed with this one's: "
        "give it the same, or stop them all before you start any with the change"
    )


def _content(path: Path) -> str:
    try:
        return xxh3_64_hexdigest(path.read_bytes())
    except OSError as error:
        raise WeekcastError(f"cannot read {path}: {error.strerror}") from None
