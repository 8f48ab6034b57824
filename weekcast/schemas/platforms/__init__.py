"""Posts as platforms send them."""

from weekcast.schemas.platforms.common import DamagedPage
from weekcast.schemas.platforms.dispatch import from_platform

__all__ = ["DamagedPage", "from_platform"]
