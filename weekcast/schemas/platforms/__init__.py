"""Posts as platforms send them."""

from weekcast.schemas.platforms.common import DamagedPage, Shortcut
from weekcast.schemas.platforms.dispatch import EVENT_SHORTCUTS, SHORTCUTS, from_platform

__all__ = ["EVENT_SHORTCUTS", "SHORTCUTS", "DamagedPage", "Shortcut", "from_platform"]
