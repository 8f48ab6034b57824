"""TLS, SASL, and brokers that are not there."""

import socket
import time

import pytest

from weekcast.schemas.events import Pageview


@pytest.fixture
def login(broker, monkeypatch):
    monkeypatch.setenv("WEEKCAST_KAFKA_USERNAME", "weekcast")
    monkeypatch.setenv("WEEKCAST_KAFKA_PASSWORD", broker.password)


@pytest.mark.parametrize("command", [["worker"], ["send", "-"], ["tail", "alerts"]])
def test_with_no_broker_a_command_names_the_address(weekcast, tmp_path, command):
    config = tmp_path / "weekcast.toml"
    config.write_text("[kafka]\nconnect_seconds = 0.3")
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address, started = f"127.0.0.1:{silent.getsockname()[1]}", time.monotonic()
        failed = weekcast(*command, "--broker", address, "--config", config, input="", exit_code=1)
    assert f"no answer from Kafka at {address}" in failed.stderr
    assert time.monotonic() - started < 25


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--broker", "localhost:port"], "HOST:PORT"),
        (["--broker", "me:pw@localhost:1"], "login"),
        (["--prefix", "a b"], "letters"),
    ],
)
def test_a_bad_address_or_prefix_is_refused(weekcast, flags, message):
    assert message in weekcast("tail", "alerts", *flags, exit_code=2 if "--prefix" in flags else 1).stderr


@pytest.mark.kafka
@pytest.mark.parametrize(
    ("listener", "mechanism"),
    [("SSL", None), ("SASL_SSL", "PLAIN"), ("SASL_SSL", "SCRAM-SHA-512"), ("SASL_PLAINTEXT", "SCRAM-SHA-256")],
)
def test_worker_and_clients_work_over(cluster, broker, login, listener, mechanism):
    cluster.configure(brokers=broker.addresses[listener], partitions=1)
    cluster.configure(
        **{"sasl_mechanism": mechanism} if mechanism else {"cert_file": broker.certificate, "key_file": broker.key}
    )
    if listener.endswith("SSL"):
        cluster.configure(ca_file=broker.certificate)
    worker = cluster.worker("--verbose")
    cluster.send([Pageview(1.7e9, "en.wikipedia", "Fever")])
    worker.wait_until(lambda: worker.get("/counts"))
    shown = str(worker.get("/health"))
    assert cluster.outputs("rejected") == []
    assert cluster.board().counts.activity
    worker.stop()
    assert broker.password not in worker.log + shown


@pytest.mark.kafka
def test_a_wrong_password_or_an_unknown_authority_is_named(cluster, broker, login, monkeypatch, weekcast):
    def refusal():
        return weekcast("tail", "alerts", "--no-follow", *cluster.flags, exit_code=1).stderr

    cluster.configure(brokers=broker.addresses["SASL_SSL"], sasl_mechanism="SCRAM-SHA-256", tls=True, connect_seconds=3)
    assert "certificate" in refusal()
    cluster.configure(ca_file=broker.certificate, connect_seconds=5)
    monkeypatch.setenv("WEEKCAST_KAFKA_PASSWORD", "not-the-password")
    message = refusal()
    assert "Authentication" in message
    assert "not-the-password" not in message
    monkeypatch.delenv("WEEKCAST_KAFKA_PASSWORD")
    assert "WEEKCAST_KAFKA_PASSWORD" in refusal()
