"""Posts as platforms send them."""

from typing import Any


def from_platform(fields: Any) -> list[dict[str, Any]] | None:
    """A platform's JSON as `post` and `delete` event fields: [] for a control message, None if it is no platform's."""
    return None
