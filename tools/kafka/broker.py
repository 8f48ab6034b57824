"""Fetch, configure, start and stop a broker."""

import base64
import fcntl
import hashlib
import itertools
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Self

HOME = Path(__file__).parents[2] / ".kafka"
USER = "weekcast"

_POM = Path(__file__).with_name("pom.xml")
_START_SECONDS = 180
_PORTS = range(12_000, 32_000)
"""Below those that the system gives to outgoing connections, any of which could take the port meanwhile."""
_port_numbers = itertools.count(os.getpid() * 997)
"""Processes that run tests side by side start far apart."""
_SCRAM = ("SCRAM-SHA-256", "SCRAM-SHA-512")
_ONE_NODE = {
    "process.roles": "broker,controller",
    "node.id": 1,
    "controller.listener.names": "CONTROLLER",
    "inter.broker.listener.name": "PLAINTEXT",
    "auto.create.topics.enable": "false",
    "offsets.topic.replication.factor": 1,
    "offsets.topic.num.partitions": 1,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
    "transaction.state.log.num.partitions": 1,
    "share.coordinator.state.topic.replication.factor": 1,
    "share.coordinator.state.topic.min.isr": 1,
    "group.initial.rebalance.delay.ms": 0,
    "group.min.session.timeout.ms": 2000,
    "log.cleaner.dedupe.buffer.size": 8 << 20,
    "log.cleaner.backoff.ms": 1000,
    "num.network.threads": 2,
    "num.io.threads": 2,
}


class BrokerError(Exception):
    """The broker could not be fetched or started."""


def missing_tools() -> list[str]:
    return [tool for tool in (["java"] if _jar_folder().is_dir() else ["java", "mvn"]) if not shutil.which(tool)]


def free_port() -> int:
    """A port that stays free until it is used, also while its server restarts."""
    while True:
        port = _PORTS[next(_port_numbers) % len(_PORTS)]
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


class Broker:
    """`secure` adds ACLs, and the listeners SASL_PLAINTEXT, SASL_SSL and SSL, which asks for a client certificate."""

    def __init__(self, folder: Path, port: int | None = None, secure: bool = False) -> None:
        self.folder, self._secure = folder.absolute(), secure
        self.log_file = self.folder / "broker.log"
        self.certificate, self.key = self.folder / "certificate.pem", self.folder / "key.pem"
        self.password = secrets.token_hex(12)
        protocols = ("SSL", "SASL_PLAINTEXT", "SASL_SSL") if secure else ()
        self._ports = {"PLAINTEXT": port or free_port()} | {name: free_port() for name in (*protocols, "CONTROLLER")}
        self.addresses = {name: f"127.0.0.1:{port}" for name, port in self._ports.items()}
        self.address = self.addresses["PLAINTEXT"]
        self.cluster_id = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
        self.overrides: dict[str, object] = {}
        """Lines of `server.properties` that differ from a single node's."""
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        if missing := missing_tools():
            raise BrokerError(f"install Java 17 or later and Maven first: {' and '.join(missing)} not found")
        self.folder.mkdir(parents=True, exist_ok=True)
        properties = self.folder / "server.properties"
        configuration = self._configuration() | self.overrides
        properties.write_text("".join(f"{name}={value}\n" for name, value in configuration.items()))
        if not (self.folder / "data" / "meta.properties").exists():
            self._format(properties)
        with open(self.log_file, "wb") as log:
            self._process = subprocess.Popen(_java("kafka.Kafka", properties), stdout=log, stderr=subprocess.STDOUT)
        deadline = time.monotonic() + _START_SECONDS
        try:
            while b"Kafka Server started" not in self.log_file.read_bytes():
                if self._process.poll() is not None or time.monotonic() > deadline:
                    raise BrokerError(f"Kafka did not start on {self.address}: {self._errors()}")
                time.sleep(0.1)
        except BaseException:
            self.kill()
            raise

    def stop(self) -> None:
        if self._process:
            self._process.terminate()
            try:
                self._process.wait(60)
            except subprocess.TimeoutExpired:
                self.kill()

    def kill(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()

    def wait(self) -> None:
        """Until the broker ends by itself, which is an error."""
        assert self._process
        self._process.wait()
        raise BrokerError(f"Kafka stopped: {self._errors()}")

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()

    def _configuration(self) -> dict[str, object]:
        listeners = ",".join(f"{name}://{address}" for name, address in self.addresses.items())
        protocols = {name: name for name in self._ports} | {"CONTROLLER": "PLAINTEXT"}
        configuration: dict[str, object] = _ONE_NODE | {
            "controller.quorum.voters": f"1@{self.addresses['CONTROLLER']}",
            "listeners": listeners,
            "advertised.listeners": listeners,
            "listener.security.protocol.map": ",".join(f"{name}:{protocol}" for name, protocol in protocols.items()),
            "log.dirs": (self.folder / "data").as_posix(),
        }
        return configuration | self._security() if self._secure else configuration

    def _security(self) -> dict[str, object]:
        both = self.folder / "keystore.pem"
        if not both.exists():
            _run(
                *("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2", "-subj", "/CN=localhost"),
                *("-addext", "subjectAltName=IP:127.0.0.1", "-keyout", self.key, "-out", self.certificate),
            )
            both.write_bytes(self.key.read_bytes() + self.certificate.read_bytes())
        modules = dict.fromkeys(_SCRAM, "scram.ScramLoginModule required;")
        modules["PLAIN"] = f'plain.PlainLoginModule required user_{USER}="{self.password}";'
        logins = {
            f"listener.name.{listener}.{name.lower()}.sasl.jaas.config": f"org.apache.kafka.common.security.{module}"
            for listener in ("sasl_plaintext", "sasl_ssl")
            for name, module in modules.items()
        }
        return {
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": both.as_posix(),
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": self.certificate.as_posix(),
            "ssl.client.auth": "required",
            "sasl.enabled.mechanisms": ",".join(modules),
            **logins,
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "allow.everyone.if.no.acl.found": "true",
        }

    def _format(self, properties: Path) -> None:
        users = [f"--add-scram={name}=[name={USER},password={self.password}]" for name in _SCRAM if self._secure]
        flags = [f"--cluster-id={self.cluster_id}", "--config", properties, *users]
        _run(*_java("kafka.tools.StorageTool", "format", *flags))

    def _errors(self) -> str:
        lines = self.log_file.read_text(errors="replace").splitlines()
        return "\n".join(
            [*[line for line in lines if "Exception" in line or "Error" in line][:3], f"See {self.log_file}"]
        )


def _jar_folder() -> Path:
    return HOME / f"jars-{hashlib.sha256(_POM.read_bytes()).hexdigest()[:8]}"


def _java(*arguments: object) -> list[str]:
    jars = _jar_folder()
    if not jars.is_dir():
        HOME.mkdir(exist_ok=True)
        with open(HOME / "lock", "w") as lock:  # Tests run in two processes, and Maven does not guard its own cache.
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not jars.is_dir():
                fetched = Path(tempfile.mkdtemp(dir=HOME))
                goal = ("dependency:copy-dependencies", "-DincludeScope=runtime", f"-DoutputDirectory={fetched}")
                _run("mvn", "--quiet", "--batch-mode", "--file", _POM, *goal)
                fetched.rename(jars)
    small = ("-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")
    return ["java", *small, "-cp", str(jars / "*"), *map(str, arguments)]


def _run(*command: object) -> None:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    if done.returncode:
        raise BrokerError(f"{command[0]} failed: {(done.stdout + done.stderr).strip()[-2000:]}")
