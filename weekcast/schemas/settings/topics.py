"""The topic model whose topics are counted."""

from pathlib import Path

from weekcast.schemas.settings.base import Section


class TopicSettings(Section, frozen=True):
    """The `[topics]` table."""

    model: Path | None = None
    """A model saved by `weekcast topics train`. Each post is then counted under its main topic, as `topic:NAME`."""
    named_only: bool = False
    """Count only the topics that have a name. Otherwise the others count under their number, as `topic:7`."""
