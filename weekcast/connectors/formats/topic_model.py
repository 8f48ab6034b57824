"""Saved topic models. Importing this loads nothing heavy."""

from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

import msgspec

from weekcast.connectors.files import read_text, write_whole
from weekcast.connectors.storage.versioned import decode_versioned
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings.topics import TopicSettings
from weekcast.text.reading import Labeller

if TYPE_CHECKING:
    from weekcast.models.topics.model import TopicModel

_VERSION = 1
_Model = TypeVar("_Model")


class _Envelope(msgspec.Struct, Generic[_Model], tag_field="format", tag="weekcast-topics"):
    version: int
    model: _Model


def save_model(model: "TopicModel", path: Path) -> None:
    """Write the model as JSON. The file is replaced in one step, so a reader never sees half of it."""
    write_whole(path, msgspec.json.encode(_Envelope(_VERSION, model)) + b"\n")


def load_model(path: Path) -> "TopicModel":
    from weekcast.models.topics.model import TopicModel

    try:
        return decode_versioned(read_text(path), _Envelope[TopicModel], _VERSION, path).model
    except OSError as error:
        raise WeekcastError(f"{path}: cannot read the topic model: {error.strerror}") from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise WeekcastError(f"{path}: not a model from `weekcast topics train`, or a damaged one: {error}") from None


def is_replaceable(path: Path) -> bool:
    """Whether saving a model here would lose nothing that training again cannot give back."""
    try:
        return not path.exists() or not path.stat().st_size or not any(load_model(path).names)
    except WeekcastError:
        return False


def topic_labeller(settings: TopicSettings) -> Labeller | None:
    """None if the settings name no model."""
    if settings.model is None:
        return None
    from weekcast.engine.counting.topic_labels import main_topics

    model = load_model(settings.model)
    if settings.named_only and not any(model.names):
        raise WeekcastError(f"{settings.model}: `topics.named_only` is set, but no topic has a name yet")
    return main_topics(model, settings.named_only)
