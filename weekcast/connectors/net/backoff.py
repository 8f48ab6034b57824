"""How long to wait after a failure."""

import random
from dataclasses import dataclass

LONGEST_WAIT_SECONDS = 3_600.0
"""A service that asks for a longer pause counts as unavailable instead."""


@dataclass
class Backoff:
    """Pauses that double, with jitter so that clients do not return together."""

    first_seconds: float = 1.0
    most_seconds: float = 300.0
    failures: int = 0

    def next_seconds(self, at_least: float = 0.0) -> float:
        self.failures += 1
        pause = min(self.first_seconds * 2 ** min(self.failures - 1, 30), self.most_seconds)
        return max(pause * random.uniform(0.5, 1), at_least)
