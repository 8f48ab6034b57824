"""Publishers whose tables mean something that their cells do not show. Each is told apart by its content."""

from weekcast.connectors.tables.publishers.detect import official_publisher

__all__ = ["official_publisher"]
