"""What holds for every command."""

import os
import subprocess
import sys
import time
from collections import defaultdict

import click
import pytest

from tests.servers.jetstream import Jetstream, commit
from tools.processes import WEEKCAST
from weekcast.cli.main import COMMANDS, cli


def commands():
    for name in COMMANDS:
        command = cli.get_command(click.Context(cli), name)
        yield from command.commands.values() if isinstance(command, click.Group) else [command]


def test_a_mistyped_command_gets_a_suggestion(weekcast):
    assert "Did you mean 'report'?" in weekcast("reprot", exit_code=2).stderr


def test_flags_are_spelled_alike():
    spellings = defaultdict(list)
    for option in (option for command in commands() for option in command.params):
        for flag in option.opts:
            spellings[flag].append(option)
    assert all("-o" in option.opts for option in spellings["--out"])
    assert all(option.multiple for option in spellings["--language"] if option.name == "languages")
    assert not spellings.keys() & {"--languages", "--overwrite", "--api-url", "--output"}


def test_help_loads_no_heavy_library():
    script = (
        "import sys; from weekcast.cli.main import COMMANDS, cli\n"
        "for name in COMMANDS: cli([name, '--help'], standalone_mode=False)\n"
        "sys.exit(' '.join({'numpy', 'faust', 'aiohttp', 'kafka', 'rich', 'jinja2'} & set(sys.modules)) or 0)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr == ""


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_pipe_that_closes_during_a_write_ends_the_command_quietly(unbuffered):
    with Jetstream([commit(number, time.time()) for number in range(1, 3000)]).serve() as urls:
        command = [*WEEKCAST, "feed", "bluesky", "--url", urls.v2, "--no-cursor"]
        environment = os.environ | {"PYTHONUNBUFFERED": unbuffered}
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=environment) as feed:
            try:
                feed.stdout.readline()
                feed.stdout.close()
                assert (feed.wait(30), feed.stderr.read()) == (1, b"")
            finally:
                feed.kill()


def test_running_out_of_memory_in_the_pipeline_is_a_message(weekcast, tmp_path, monkeypatch):
    def exhausted(*arguments):
        raise MemoryError

    monkeypatch.setattr("weekcast.engine.counting.counter.Counter.feed", exhausted)
    tick = '{"type": "tick", "time": "2024-01-01"}'
    assert "out of memory" in weekcast("run", "-", "--out", tmp_path, input=tick, exit_code=1).stderr
