"""JSON Schemas of the events and outputs, generated from their classes."""

import ast
import inspect
from itertools import pairwise
from typing import Any, cast, get_args

import msgspec
from msgspec.inspect import Metadata, StructType, type_info

from weekcast.schemas.events import Event
from weekcast.schemas.outputs import PROBABILITIES, Alert, Driver, Growth, Nowcast, Peak, Rejected

RECORDS: dict[str, Any] = {"events": Event, "nowcasts": Nowcast, "alerts": Alert, "rejected": Rejected}
"""What each topic holds."""

_DRAFT = "https://json-schema.org/draft/2020-12/schema"


def json_schema(topic: str) -> dict[str, Any]:
    """The schema of one record of a topic.

    >>> json_schema("events")["$defs"]["Tick"]["required"]
    ['type', 'time']
    """
    schema = msgspec.json.schema(RECORDS[topic])
    schema.pop("discriminator", None)  # It belongs to OpenAPI, and strict validators refuse it.
    for kind in (*get_args(Event), Nowcast, Driver, Growth, Peak, Alert, Rejected):
        if definition := schema["$defs"].get(kind.__name__):
            for field, text in _field_docstrings(kind).items():
                definition["properties"][field]["description"] = text
            _restore_types(kind, definition["properties"])
            _add_unstated_rules(kind.__name__, definition)
    return {"$schema": _DRAFT, "title": f"weekcast {topic}", **schema}


def _field_docstrings(kind: type) -> dict[str, str]:
    """Python keeps the string after a field only in the source."""
    (definition,) = ast.parse(inspect.getsource(kind)).body
    texts = {}
    for pair in pairwise(ast.iter_child_nodes(definition)):
        match pair:
            case ast.AnnAssign(target=ast.Name(id=field)), ast.Expr(value=ast.Constant(value=str(text))):
                texts[field] = " ".join(text.split())
    return texts


def _restore_types(kind: type, properties: dict[str, Any]) -> None:
    """A time or an id may be sent as another type than it is held as. msgspec overwrites the note that says so."""
    for field in cast(StructType, type_info(kind)).fields:
        schema = properties[field.name]
        for part, option in zip(getattr(field.type, "types", [field.type]), schema.get("anyOf", [schema]), strict=True):
            if isinstance(part, Metadata):
                option.update(part.extra_json_schema or {})


def _add_unstated_rules(name: str, definition: dict[str, Any]) -> None:
    """What the codec and the engine do beyond the classes' own types."""
    fields = definition["properties"]
    for field in fields.keys() & ({"author", "stratum"} if "type" in fields else set()):
        fields[field].get("anyOf", []).append({"type": "integer"})  # One that is required is an `Id` already.
    if name == "Signal":
        given = {"not": {"type": "null"}}
        definition["anyOf"] = [{"required": [field], "properties": {field: given}} for field in ("time", "week")]
    if name == "Nowcast":
        fields["quantiles"]["required"] = [str(probability) for probability in PROBABILITIES]
