"""Live sources of events. Each keeps its cursor only after delivery, so a crash repeats events and never loses one."""

from weekcast.connectors.feeds.running import FeedCheck, backfill, check_feeds, run_feeds
from weekcast.connectors.storage.store import Deliver

__all__ = ["Deliver", "FeedCheck", "backfill", "check_feeds", "run_feeds"]
