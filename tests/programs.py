"""Programs that some tests need."""

import os
import shutil

import pytest


def program(*names):
    """The path of the first that is installed. Without any the test is skipped, except in CI."""
    found = next(filter(None, map(shutil.which, names)), None)
    if found is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{names[0]} is not installed")
    return found
