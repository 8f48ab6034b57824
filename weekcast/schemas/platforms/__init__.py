"""Posts as platforms send them."""

from weekcast.schemas.platforms.common import DamagedPage
from weekcast.schemas.platforms.dispatch import SHORTCUTS, from_platform

__all__ = ["SHORTCUTS", "DamagedPage", "from_platform"]
