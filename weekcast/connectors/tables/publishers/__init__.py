"""Tables as their publishers give them, told apart by content."""

from weekcast.connectors.tables.publishers.detect import HEADINGS, official_publisher

__all__ = ["HEADINGS", "official_publisher"]
