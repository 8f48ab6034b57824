from functools import cache

import pytest

from tests.streams.seasons import result, season
from weekcast.schemas.settings import Settings
from weekcast.streams.embedded.session import run_events


@pytest.fixture(scope="session")
def undisturbed(tmp_path_factory):
    """The result of an embedded run on `season(hits)`."""
    return cache(lambda hits=True: result(run_events(Settings(), tmp_path_factory.mktemp("run"), season(hits))))
