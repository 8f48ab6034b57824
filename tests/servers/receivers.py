"""Loopback destinations for alerts: a webhook, a mail server, and the real Prometheus Alertmanager."""

import email
import email.policy
import json
import socket
import subprocess
import urllib.request
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import StreamRequestHandler, ThreadingTCPServer
from threading import Event

from tests.servers.threaded import running
from tools.kafka import free_port
from tools.processes import wait_for


class Webhook:
    """`status(body)` gives each reply's status, or None to hang. `taken` holds the bodies that got a 200."""

    def __init__(self, status=lambda body: 200):
        self.status, self.taken, self.requests, self.bodies = status, [], [], []

    @property
    def ids(self):
        return [body["id"] for body in self.taken]

    @contextmanager
    def serve(self):
        hook, ended = self, Event()

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                hook.bodies.append(sent := self.rfile.read(int(self.headers["Content-Length"])))
                body = json.loads(sent)
                hook.requests.append(self.headers)
                if (status := hook.status(body)) is None:
                    ended.wait()
                    return
                hook.taken += [body] * (status == 200)
                reply = f"you called {self.path}".encode()
                self.send_response(status)
                self.send_header("Location", "/elsewhere")
                self.send_header("Content-Length", str(len(reply)))
                self.end_headers()
                self.wfile.write(reply)

            def log_message(self, *arguments):
                pass

        with running(ThreadingHTTPServer(("127.0.0.1", 0), Handler)) as port:
            try:
                yield f"http://127.0.0.1:{port}"
            finally:
                ended.set()


@contextmanager
def mail_server():
    """Give its port, and the list of the messages it gets."""
    messages = []

    class Handler(StreamRequestHandler):
        def handle(self):
            self.wfile.write(b"220 ready\r\n")
            for line in self.rfile:
                if line.upper().startswith(b"DATA"):
                    self.wfile.write(b"354 go on\r\n")
                    content = b"".join(iter(self.rfile.readline, b".\r\n"))
                    messages.append(email.message_from_bytes(content, policy=email.policy.default))
                self.wfile.write(b"221 bye\r\n" if line.upper().startswith(b"QUIT") else b"250 ok\r\n")

    with running(ThreadingTCPServer(("127.0.0.1", 0), Handler)) as port:
        yield port, messages


@contextmanager
def closed_port():
    """A port of this test's own that refuses connections."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


class Alertmanager:
    """Debian's build, with clustering off. It forgets its alerts whenever it stops."""

    PROGRAM = "prometheus-alertmanager"

    def __init__(self, folder):
        self._folder, self._address = folder, f"127.0.0.1:{free_port()}"
        self.url = f"http://{self._address}"

    @contextmanager
    def running(self):
        (config := self._folder / "alertmanager.yml").write_text("route: {receiver: none}\nreceivers: [{name: none}]")
        flags = [f"--config.file={config}", f"--storage.path={self._folder}", f"--web.listen-address={self._address}"]
        with subprocess.Popen(
            [self.PROGRAM, *flags, "--cluster.listen-address="], stderr=subprocess.DEVNULL
        ) as process:
            try:
                wait_for(lambda: self.firing() is not None)
                yield
            finally:
                process.terminate()

    def firing(self):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with suppress(OSError), opener.open(f"{self.url}/api/v2/alerts", timeout=5) as reply:
            return {alert["labels"]["id"]: alert for alert in json.load(reply)}
