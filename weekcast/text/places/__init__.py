"""Where a post or an article is from: a country and, where it is clear, a first-level region."""

from weekcast.text.places.locator import Locator
from weekcast.text.places.prose import region_named

__all__ = ["Locator", "region_named"]
