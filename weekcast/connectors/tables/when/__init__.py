"""The week of each row: from labels, from years or seasons and week numbers, or from dates."""

from weekcast.connectors.tables.when.weeks import OtherCalendar, Weeks, read_weeks

__all__ = ["OtherCalendar", "Weeks", "read_weeks"]
