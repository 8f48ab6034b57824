"""A model's metadata file, which a hub needs beside its forecasts."""

from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, SchemaError
from jsonschema.validators import validator_for
from referencing import Registry
from referencing.exceptions import Unresolvable

from weekcast.connectors.files import read_text
from weekcast.connectors.hubs.rules import CONFIG, Hub, read_json
from weekcast.schemas.errors import WeekcastError

_FOLDER = "model-metadata"
_DEFAULT_MODEL = {
    "methods": "weekcast's default model: all locations together, from a prior learned on public epidemic "
    "curves and the target's own history, with intervals from past errors.",
    "methods_long": "weekcast's default model replays the figures as they were known in each round, and allows for the "
    "revisions still to come. Weeks ahead start from a prior learned on public epidemic curves, which sees each "
    "location's recent figures, its earlier years and the other locations, and is corrected by the target's own "
    "history. Any signals inform the weeks that have no figure yet. Quantiles follow from past errors, and are given "
    "for each location alone.",
    "ensemble_of_models": False,
}


def metadata_path(hub: Hub, model_id: str) -> Path:
    """Where in the hub the file is, or belongs."""
    other = Path(_FOLDER, f"{model_id}.yaml")
    return other if (hub.folder / other).is_file() else other.with_suffix(".yml")


def read_metadata(path: Path) -> dict[str, Any]:
    try:
        text = read_text(path)
        if any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(text)):
            raise WeekcastError(f"{path}: write its values out, without YAML's aliases")
        found = yaml.safe_load(text)
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise WeekcastError(f"{path}: it is not YAML: {' '.join(str(error).split())}") from None
    if not isinstance(found, dict):
        raise WeekcastError(f"{path}: it must hold fields, such as `team_name: Our team`")
    return found


def completed_metadata(
    hub: Hub, model_id: str, given: Mapping[str, Any], is_default_model: bool, inputs: str
) -> dict[str, Any]:
    """The user's fields with those that weekcast can know, in the hub's order. What the hub would refuse is an error.

    Who the team is, the licence, and whether the model is put forward for the ensemble are never assumed.
    """
    path = hub.folder / CONFIG / "model-metadata-schema.json"
    schema: dict[str, Any] = read_json(path, dict[str, Any])
    team, model = model_id.split("-")
    names = {"model_id": model_id, "team_abbr": team, "model_abbr": model}
    known = names | {"model_name": model, "model_version": version("weekcast"), "data_inputs": inputs}
    offered: dict[str, Any] = {**known, "ensemble_of_hub_models": False, **(_DEFAULT_MODEL if is_default_model else {})}
    offered |= given
    fields = {name: offered[name] for name in schema.get("properties", {}) if name in offered} | dict(given)
    problems = [f"`{name}` must be {names[name]}" for name in names if fields.get(name, names[name]) != names[name]]
    if problems := problems + _problems(path, schema, fields):
        advice = "Give the fields in a YAML file, as --metadata FILE."
        raise WeekcastError("\n".join([f"the hub would refuse the metadata of {model_id}:", *problems, advice]))
    return fields


def metadata_text(fields: Mapping[str, Any]) -> str:
    return yaml.safe_dump(dict(fields), sort_keys=False, allow_unicode=True, width=120)


def _problems(path: Path, schema: dict[str, Any], fields: dict[str, Any]) -> list[str]:
    kind = validator_for(schema, Draft202012Validator)
    try:
        kind.check_schema(schema)
        # With an empty registry, a reference to another address is refused and not fetched.
        errors = list(kind(schema, format_checker=kind.FORMAT_CHECKER, registry=Registry()).iter_errors(fields))
    except (SchemaError, Unresolvable) as error:
        raise WeekcastError(f"{path}: it cannot be used as a JSON Schema: {str(error).splitlines()[0]}") from None
    absent = [name for name in schema.get("required", ()) if name not in fields]
    return [f"`{name}` is missing{_hint(schema.get('properties', {}).get(name, {}))}" for name in absent] + [
        f"`{error.json_path[2:]}`: {error.message}" if error.path else error.message
        for error in errors
        if error.path or error.validator != "required"
    ]


def _hint(rule: dict[str, Any]) -> str:
    if "enum" in rule:
        return f": one of {', '.join(map(str, rule['enum']))}"
    if members := rule.get("items", {}).get("properties"):
        return f": a list, each with {', '.join(rule['items'].get('required') or list(members)[:2])}"
    return {"boolean": ": true or false"}.get(str(rule.get("type")), "")
