import io
import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from weekcast.cli.main import cli

pytest_plugins = ["tests.kafka_broker"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_keys(tmp_path_factory):
    """`backup` must leave no key in the user's own folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real evaluation data (docs/data.md). Tests that use it are skipped without it."""
    folder = Path(os.environ.get("DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the real evaluation data is not present")
    return folder


@pytest.fixture
def weekcast():
    """Run the command in this process, and check its exit code."""

    def run(*arguments, input=None, exit_code=0):
        stdin = io.BufferedReader(io.BytesIO(input.encode() if isinstance(input, str) else input or b""))
        result = CliRunner().invoke(cli, [str(a) for a in arguments], input=stdin, catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        return result

    return run


@pytest.fixture(scope="session")
def season_folder(tmp_path_factory):
    """The folder of a run over `tests.seasons`, with its settings as weekcast.toml. Copy it to change it."""
    from tests.seasons import SETTINGS, season
    from weekcast.connectors.settings_file import load_settings
    from weekcast.streams.embedded.session import run_events

    folder = tmp_path_factory.mktemp("season")
    (folder / "weekcast.toml").write_text(SETTINGS)
    run_events(load_settings(folder / "weekcast.toml", None), folder, season())
    return folder


@pytest.fixture
def team(tmp_path, weekcast):
    from tests.team import Team

    return Team(tmp_path, weekcast)
