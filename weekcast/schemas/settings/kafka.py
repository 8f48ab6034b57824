"""How to reach the broker."""

from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta

from weekcast.schemas.settings.base import Section


class KafkaSettings(Section, frozen=True):
    """The `[kafka]` table. Secrets are never settings: they come from the environment."""

    brokers: Annotated[str, Meta(min_length=1)] = "localhost:9092"
    """`host:port`, or several with commas between."""
    prefix: Annotated[str, Meta(pattern=r"^[A-Za-z0-9._-]{1,200}\Z")] = "weekcast"
    """Starts the name of every topic and transactional id, and names the consumer group. One deployment has one."""
    partitions: Annotated[int, Meta(ge=1, le=1_000)] = 4
    """Of the events topic, if weekcast creates it. No more workers than this can count, and it cannot change later."""
    replication_factor: Annotated[int, Meta(ge=1, le=100)] | None = None
    """Of the topics that weekcast creates. By default 3, or the number of brokers if that is lower."""
    retention_days: Annotated[float, Meta(gt=0)] = 7.0
    """How long the topics that weekcast creates keep events, partial counts and rejected records."""
    tls: bool = False
    """Encrypt connections and verify the brokers. `ca_file` and `cert_file` each imply it."""
    ca_file: Path | None = None
    """The authorities to trust, as PEM, instead of the system's."""
    cert_file: Path | None = None
    """This client's certificate, as PEM, for brokers that ask for one."""
    key_file: Path | None = None
    """Its private key, unless `cert_file` holds it. A passphrase goes in `WEEKCAST_KAFKA_KEY_PASSWORD`."""
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] | None = None
    """Log in as `WEEKCAST_KAFKA_USERNAME` with `WEEKCAST_KAFKA_PASSWORD`."""
    connect_seconds: Annotated[float, Meta(gt=0)] = 5.0
    """How long a command tries to reach a broker when it starts."""
    session_seconds: Annotated[float, Meta(ge=1, le=300)] = 20.0
    """How long a worker may be silent before the others take over its partitions."""
    checkpoint_seconds: Annotated[float, Meta(ge=0)] = 10.0
    """How often a partition's state is stored. After a crash, up to this much work is done again."""

    def topic(self, name: str) -> str:
        return f"{self.prefix}.{name}"
