"""Run weekcast's commands as processes, for tests and benchmarks."""

import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import orjson

from tools.kafka import free_port

WEEKCAST = [sys.executable, "-c", "from weekcast.cli.main import main; main()"]
DEADLINE_SECONDS = 240
"""Only a failure waits this long. It is well over the two minutes for which a worker may wait on one write."""


def wait_for(condition, describe=lambda: "", seconds=DEADLINE_SECONDS):
    """Return the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"timed out: {describe()}"
        time.sleep(0.2)
    return value


class Process:
    """A weekcast command that serves the views."""

    def __init__(self, folder: Path, *arguments, **options):
        self.port = free_port()
        self._log = folder / f"{arguments[0]}-{self.port}.log"
        with open(self._log, "wb") as log:
            command = [*WEEKCAST, *map(str, arguments), "--port", str(self.port)]
            self.process = subprocess.Popen(command, stderr=log, **options)

    @property
    def log(self):
        return self._log.read_text()

    def get(self, path):
        """The JSON of a view, or None if it does not answer with 200."""
        assert self.process.poll() is None, self.log
        try:
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with opener.open(f"http://127.0.0.1:{self.port}{path}", timeout=10) as reply:
                return orjson.loads(reply.read())
        except OSError:
            return None

    def wait_until(self, condition):
        return wait_for(condition, lambda: self.log)

    def ready(self):
        return self.wait_until(lambda: self.get("/ready"))

    def exit_code(self):
        return self.process.wait(DEADLINE_SECONDS)

    def stop(self):
        self.process.terminate()
        assert self.exit_code() == 0, self.log

    def kill(self):
        self.process.kill()
        self.process.wait()
