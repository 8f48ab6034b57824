"""aiokafka's records as the engine's batches."""

import time
from typing import Any

from weekcast.engine.counting.intake import Batch

LOG_APPEND_TIME = 1
"""The kind of timestamp that the broker gives."""


def batch_of(topic: str, records: list[Any]) -> Batch:
    """Arrival is the broker's time. A producer's own timestamp may be anything, so the time of reading stands in."""
    now = time.time()
    arrivals = [record.timestamp / 1000 if record.timestamp_type == LOG_APPEND_TIME else now for record in records]
    return Batch([record.value or b"" for record in records], [record.offset for record in records], arrivals, topic)
