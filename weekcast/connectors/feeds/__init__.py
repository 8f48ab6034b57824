"""Live sources of events. Each keeps its cursor only after delivery, so a crash repeats events and never loses one."""

from weekcast.connectors.feeds.outlet import Deliver
from weekcast.connectors.feeds.running import FeedCheck, backfill, check_feeds, run_feeds

__all__ = ["Deliver", "FeedCheck", "backfill", "check_feeds", "run_feeds"]
