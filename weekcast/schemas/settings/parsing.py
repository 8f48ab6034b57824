"""TOML to validated settings, with errors that say what to change."""

import difflib
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec import inspect

from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings.root import Settings


def parse_settings(text: str, path: Path) -> Settings:
    """Read the settings file `path`, whose content is `text`."""

    def relative_path(kind: type, value: object) -> Path:
        if kind is not Path or not isinstance(value, str):
            raise TypeError("Expected a file name")
        return path.absolute().parent / Path(value).expanduser()

    try:
        return msgspec.convert(tomllib.loads(text), Settings, dec_hook=relative_path)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise WeekcastError(f"{path}: not valid TOML: {error}") from None
    except msgspec.ValidationError as error:
        raise WeekcastError(f"{path}: {_explain(str(error))}") from None


def _explain(problem: str) -> str:
    place = re.search(r" - at `\$\.?(.*)`$", problem)
    table = re.sub(r"\[.*?\]", "", place[1]) if place else ""
    known = dict(_settings(inspect.type_info(Settings), ""))
    unknown = re.match(r"Object contains unknown field `(.*?)`", problem)
    if not unknown:
        problem = problem.replace("`$.", "`")
        choices = known.get(table)
        return f"{problem}: choose from {', '.join(choices)}" if choices and "enum" in problem else problem
    name = f"{table}.{unknown[1]}".lstrip(".")
    elsewhere = [full for full in known if full.rpartition(".")[2] == unknown[1].lower()]
    close = elsewhere or difflib.get_close_matches(name.lower(), known, n=1)
    return f"unknown setting `{name}`" + (f"; did you mean `{close[0]}`?" if close else "")


def _settings(kind: inspect.Type, name: str) -> Iterator[tuple[str, list[str]]]:
    """Each setting's dotted name, with the values it may take if it is a choice."""
    if isinstance(kind, inspect.StructType):
        for field in kind.fields:
            full = f"{name}.{field.name}".lstrip(".")
            yield full, []
            yield from _settings(field.type, full)
    elif isinstance(kind, inspect.UnionType):
        for member in kind.types:
            yield from _settings(member, name)
    elif isinstance(kind, inspect.CollectionType):
        yield from _settings(kind.item_type, name)
    elif isinstance(kind, inspect.EnumType):
        yield name, [str(member.value) for member in kind.cls]
    elif isinstance(kind, inspect.LiteralType):
        yield name, [str(value) for value in kind.values]
