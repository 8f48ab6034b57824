import re
import subprocess
import sys

import pytest

from weekcast.cli.main import COMMANDS


def test_the_demo_shows_a_nowcast_that_beats_waiting(weekcast, tmp_path):
    shown = weekcast("demo", "--out", tmp_path / "state").stdout
    assert len(re.findall(r"^ +202\d-W\d\d .* to ", shown, re.MULTILINE)) == 30
    nowcast, waiting = map(float, re.search(r"simulated season: (\S+) for the nowcast, (\S+) ", shown).groups())
    assert nowcast < 0.6 * waiting
    assert "is not empty" in weekcast("demo", "--out", tmp_path / "state", exit_code=2).stderr


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(weekcast, name):
    assert len(weekcast(name, "--help").stdout.splitlines()) > 5


def test_help_loads_no_heavy_library():
    script = (
        "import sys; from weekcast.cli.main import *; [cli.get_command(None, c) for c in COMMANDS]; print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "numba", "faust", "kafka", "river", "scipy", "aiohttp", "rich"} & set(loaded)
