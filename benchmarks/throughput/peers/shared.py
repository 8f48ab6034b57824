"""What both peers share. They run in their own environment, without weekcast, as `PEER.py BROKER TOPIC POSTS`."""

import json
import sys
import time
from collections import Counter
from datetime import datetime
from functools import lru_cache
from pathlib import Path

BROKER, TOPIC, POSTS = sys.argv[1], sys.argv[2], int(sys.argv[3])
_VOCABULARY = json.loads(Path(__file__).with_name("vocabulary.json").read_text(encoding="utf-8"))
TERMS = {term: concept for concept, terms in _VOCABULARY["terms"].items() for term in terms}


def week_of(moment: str) -> str:
    year, week, _ = datetime.fromisoformat(moment).isocalendar()
    return f"{year}-W{week:02}"


@lru_cache(100_000)
def country_of(location: str | None) -> str:
    parts = (part.strip() for part in (location or "").lower().split(","))
    return next(filter(None, map(_VOCABULARY["places"].get, parts)), "")


class Meter:
    """Times the posts after the first fifth."""

    def __init__(self) -> None:
        self._seen, self._started = 0, 0.0

    def is_last(self) -> bool:
        self._seen += 1
        if self._seen == POSTS // 5:
            self._started = time.monotonic()
        return self._seen == POSTS

    def report(self, counts: dict[str, int]) -> None:
        """`counts` has keys `partition|week|country|signal`."""
        rate, totals = (POSTS - POSTS // 5) / (time.monotonic() - self._started), Counter[str]()
        for key, count in counts.items():
            _, week, _, signal = key.split("|")
            totals[f"{week} {signal}"] += count
        print(
            json.dumps({"rate": rate, "counts": totals}), file=sys.__stdout__, flush=True
        )  # Faust redirects the other.
