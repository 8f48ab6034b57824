"""What both peers share. They run in their own environment, without weekcast, as `PEER.py BROKER TOPIC MESSAGES`."""

import json
import sys
import time
from collections import Counter
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

BROKER, TOPIC, MESSAGES = sys.argv[1], sys.argv[2], int(sys.argv[3])
TERMS = json.loads(Path(__file__).with_name("vocabulary.json").read_text(encoding="utf-8"))
"""By language, the terms and their concepts."""


def post_id(event: dict) -> str:
    return f"{event['did']}/{event['commit']['rkey']}"


def week_of(event: dict) -> str:
    return _week_of_day(event["time_us"] // 86_400_000_000)


@lru_cache(1_000)
def _week_of_day(day: int) -> str:
    return datetime.fromtimestamp(day * 86_400, UTC).strftime("%G-W%V")


class Meter:
    """Times the messages after the first fifth, in CPU seconds of the whole process."""

    def __init__(self) -> None:
        self._seen, self._started = 0, 0.0

    def is_last(self) -> bool:
        self._seen += 1
        if self._seen == MESSAGES // 5:
            self._started = time.process_time()
        return self._seen == MESSAGES

    def report(self, counts: dict[str, int]) -> None:
        """`counts` has keys `partition|week|signal`."""
        rate, totals = (MESSAGES - MESSAGES // 5) / (time.process_time() - self._started), Counter[str]()
        for key, count in counts.items():
            _, week, signal = key.split("|")
            totals[f"{week} {signal}"] += count
        print(json.dumps({"rate": rate, "counts": totals}), file=sys.__stdout__, flush=True)  # Faust takes the other.
