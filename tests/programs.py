"""Programs that some tests need."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest

from tools.processes import WEEKCAST


def program(*names):
    """The path of the first that is installed. Without any the test is skipped, except in CI."""
    found = next(filter(None, map(shutil.which, names)), None)
    if found is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{names[0]} is not installed")
    return found


@contextmanager
def background(*arguments):
    """Run a weekcast command in another process, and expect it to end cleanly on SIGTERM."""
    with subprocess.Popen([*WEEKCAST, *map(str, arguments)]) as process:
        try:
            yield
        finally:
            process.terminate()
    assert process.returncode == 0
