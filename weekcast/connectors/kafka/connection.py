"""Where and as whom every client connects, and what to say when that fails."""

import logging
import os
import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from kafka.errors import KafkaConnectionError, KafkaError, KafkaTimeoutError

from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings.kafka import KafkaSettings

MESSAGE_BYTES = 16 * 1024 * 1024
"""Well over the limit on an event, so that a larger one reaches weekcast and is rejected with its reason."""


def addresses(kafka: KafkaSettings) -> list[str]:
    """
    >>> addresses(KafkaSettings(brokers="kafka://a, b:9093"))
    ['a:9092', 'b:9093']
    """
    found = []
    for address in kafka.brokers.split(","):
        address = address.strip().rpartition("://")[2]
        host, colon, port = (address, "", "") if address.endswith("]") else address.rpartition(":")
        if "@" in address:
            raise WeekcastError("the broker's address must not hold a login: see `kafka.sasl_mechanism`")
        if not address or (colon and not (host and port.isdecimal() and 0 < int(port) < 65_536)):
            raise WeekcastError(f"{address!r} is not a broker's address: expected HOST:PORT")
        found.append(address if colon else f"{address}:9092")
    return found


def client_options(kafka: KafkaSettings) -> dict[str, Any]:
    """Keyword arguments that kafka-python's and aiokafka's clients both take."""
    context = _tls_context(kafka)
    protocol = ("SASL_" if kafka.sasl_mechanism else "") + ("SSL" if context else "PLAINTEXT")
    options = {"bootstrap_servers": addresses(kafka), "security_protocol": protocol, "ssl_context": context}
    if kafka.sasl_mechanism:
        options |= {
            "sasl_mechanism": kafka.sasl_mechanism,
            "sasl_plain_username": _required("WEEKCAST_KAFKA_USERNAME"),
            "sasl_plain_password": _required("WEEKCAST_KAFKA_PASSWORD"),
        }
    return options | {"client_id": "weekcast"}


def sync_options(kafka: KafkaSettings) -> dict[str, Any]:
    """For kafka-python only."""
    return client_options(kafka) | {"bootstrap_timeout_ms": int(kafka.connect_seconds * 1000)}


class _Refusals(logging.Handler):
    """kafka-python raises a timeout for a wrong password or an untrusted certificate, and only logs the cause."""

    last: object = None
    hung_up = False
    """A broker that refuses a login hangs up at once, and over TLS its reason is often lost with the connection."""

    def emit(self, record: logging.LogRecord) -> None:
        causes = [one for one in record.args or () if isinstance(one, Exception)]
        self.hung_up = self.hung_up or any("socket disconnected" in str(one) for one in causes)
        self.last = next((one for one in causes if re.search("Authentication|SSL", repr(one))), self.last)


@contextmanager
def explained(kafka: KafkaSettings) -> Iterator[None]:
    """Turn kafka-python's errors into a message that names the address."""
    network_log = logging.getLogger("kafka.net")
    network_log.addHandler(refusals := _Refusals())
    try:
        yield
    except (KafkaConnectionError, KafkaTimeoutError):
        if refusals.last:
            raise WeekcastError(f"Kafka at {kafka.brokers}: {refusals.last}") from None
        if refusals.hung_up and kafka.sasl_mechanism:
            raise WeekcastError(
                f"Kafka at {kafka.brokers}: Authentication did not finish, as the broker hung up: check "
                "WEEKCAST_KAFKA_USERNAME, WEEKCAST_KAFKA_PASSWORD, and the port's TLS and SASL settings"
            ) from None
        advice = "check that it is running, and --broker and the TLS and SASL settings"
        raise WeekcastError(f"no answer from Kafka at {kafka.brokers}: {advice}") from None
    except (KafkaError, ssl.SSLError) as error:
        raise WeekcastError(f"Kafka at {kafka.brokers}: {error}") from None
    finally:
        network_log.removeHandler(refusals)


def _tls_context(kafka: KafkaSettings) -> ssl.SSLContext | None:
    if not (kafka.tls or kafka.ca_file or kafka.cert_file):
        return None
    try:
        context = ssl.create_default_context(cafile=kafka.ca_file)
    except OSError as error:
        raise WeekcastError(f"kafka.ca_file: cannot use {kafka.ca_file}: {error.strerror}") from None
    if kafka.cert_file:
        try:
            context.load_cert_chain(kafka.cert_file, kafka.key_file, os.environ.get("WEEKCAST_KAFKA_KEY_PASSWORD", ""))
        except OSError as error:
            raise WeekcastError(f"kafka.cert_file: cannot use {kafka.cert_file} or its key: {error.strerror}") from None
    return context


def _required(variable: str) -> str:
    if not (value := os.environ.get(variable)):
        raise WeekcastError(f"`kafka.sasl_mechanism` is set, so the environment variable {variable} must be too")
    return value
