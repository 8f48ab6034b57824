"""The docs agree with themselves and with the code."""

import re
import tomllib
from pathlib import Path

import click
import msgspec
import pytest

from weekcast.cli.main import COMMANDS, cli
from weekcast.schemas.settings import Settings

ROOT = Path(__file__).parents[1]
DOCS = sorted((ROOT / "docs").glob("*.md"))
PAGES = {path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", ROOT / "CHANGELOG.md", *DOCS]}
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.M | re.S)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)


def links(page):
    return re.findall(r'(?:\]\(|<img src=")(?!https?:)([^)"\s]+)', FENCED.sub("", PAGES[page]))


def anchors(page):
    """As GitHub makes them of the headings."""
    headings = re.findall(r"^#+ (.+)", FENCED.sub("", PAGES[page]), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def code(page):
    """Each line of the page's examples, and each span in backticks."""
    blocks = "".join(block for _, block in FENCED.findall(PAGES[page])).replace("\\\n", " ")
    return blocks.splitlines() + re.findall(r"`([^`]+)`", FENCED.sub("", PAGES[page]))


MANUAL = "\n".join(line for page in DOCS for line in code(page))


def setting_names(kind):
    if hasattr(kind, "fields"):
        return {name for field in kind.fields for name in (field.encode_name, *setting_names(field.type))}
    inner = [*getattr(kind, "types", ()), *filter(None, [getattr(kind, "item_type", None)])]
    return {name for one in inner for name in setting_names(one)}


def flags(command):
    """Its own and its subcommands'."""
    own = {flag for option in command.params for flag in (*option.opts, *option.secondary_opts)}
    return own.union(*map(flags, getattr(command, "commands", {}).values()), ["--help"])


@each_page
def test_links_lead_to_files_and_headings(page):
    for link in links(page):
        name, _, anchor = link.partition("#")
        target = (page.parent / name).resolve() if name else page
        assert target.exists() and (not anchor or anchor in anchors(target)), link


def test_the_readme_lists_every_page():
    assert set(DOCS) <= {ROOT / link for link in links(ROOT / "README.md")}


def test_every_setting_is_named():
    names = setting_names(msgspec.inspect.type_info(Settings))
    assert {"delay", "secret_env", "page_file"} <= names
    assert not names - set(re.findall(r"\w+", MANUAL))


def test_every_command_is_named():
    assert not set(COMMANDS) - set(re.findall(r"weekcast (\w+)", MANUAL))


@each_page
def test_examples_use_real_commands_and_flags(page):
    for line in code(page):
        for name, rest in re.findall(r"(?:^|\$ |\| )weekcast ([a-z]+)([^|#]*)", line):
            command = cli.get_command(click.Context(cli), name)
            assert command and set(re.findall(r"(?<!\S)--[a-z-]+", rest)) <= flags(command), line


@each_page
def test_examples_of_settings_are_valid(page):
    for language, block in FENCED.findall(PAGES[page]):
        if language == "toml":
            msgspec.convert(tomllib.loads(block), Settings, dec_hook=lambda kind, value: kind(value))
