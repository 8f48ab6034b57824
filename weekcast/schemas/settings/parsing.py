"""TOML to validated settings, with errors that say what to change."""

import difflib
import os
import re
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
from msgspec import inspect, structs

from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings.root import Settings
from weekcast.schemas.settings.targets import Target
from weekcast.schemas.strata import normal_stratum

_NO_AGE_LIMIT = ("delivery.max_age_weeks", float("inf"))


def parse_settings(text: str, path: Path) -> Settings:
    """Read the settings file `path`, whose content is `text`."""

    def relative_path(kind: type, value: object) -> Path:
        if kind is not Path or not isinstance(value, str) or "\0" in value:
            raise TypeError("Expected a file name")
        return path.absolute().parent / os.path.expanduser(value)

    try:
        tables = tomllib.loads(text)
        if unusable := next(_unusable_numbers(tables, ""), None):
            raise WeekcastError(f"{path}: the number at `{unusable}` is too large, or not a number")
        settings = msgspec.convert(tables, Settings, dec_hook=relative_path)
        return structs.replace(settings, targets=tuple(_inheriting(settings.targets, tables.get("targets", []))))
    except msgspec.ValidationError as error:
        raise WeekcastError(f"{path}: {_explain(str(error))}") from None
    except (ValueError, RecursionError) as error:
        raise WeekcastError(f"{path}: not valid TOML: {error}") from None


def _unusable_numbers(value: object, place: str) -> Iterator[str]:
    """Where there is NaN, infinity, or an integer beyond TOML's 64 bits. Only `max_age_weeks` may be infinite."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _unusable_numbers(inner, f"{place}.{key}".lstrip("."))
    elif isinstance(value, list):
        for inner in value:
            yield from _unusable_numbers(inner, place)
    elif isinstance(value, int | float) and not abs(value) < 2**63 and (place, value) != _NO_AGE_LIMIT:
        yield place


def _inheriting(targets: Sequence[Target], written: Sequence[dict[str, object]]) -> Iterator[Target]:
    """A table takes what it leaves unsaid from its target's general one, but no parameters of another model."""
    general = {target.name: target for target in targets if not (target.region or normal_stratum(target.stratum))}
    for target, table in zip(targets, written, strict=True):
        base = general.get(target.name, target)
        base = base.for_a_stratum() if normal_stratum(target.stratum) else base
        said = {*table, "parameters"} if "model" in table and target.model != base.model else table
        yield structs.replace(base, **{name: getattr(target, name) for name in said})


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
