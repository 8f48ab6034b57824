"""What holds for every command."""

import subprocess
import sys
from collections import defaultdict

import click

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
