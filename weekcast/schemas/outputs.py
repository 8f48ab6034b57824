"""What weekcast emits."""

from functools import lru_cache
from typing import Any, Literal
from urllib.parse import quote

from msgspec import Struct

from weekcast.schemas.series import Series

PROBABILITIES = (
    0.01, 0.025, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5,
    0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 0.975, 0.99,
)  # fmt: skip

AlertKind = Literal["outbreak", "epidemic_threshold", "new_syndrome", "feed_outage", "first_report"]
AlertState = Literal["ongoing", "ended", "withdrawn"]


class Driver(Struct, frozen=True):
    """One input that moved an estimate."""

    signal: str
    effect: float
    """How far it moved the estimate, in the target's unit."""


class Growth(Struct, frozen=True):
    """How the figure is changing around a week: from the week before it to the week after, per week."""

    rate: float
    """0.1 is a rise of 10% a week."""
    low: float
    """With `high`, the rate's 90% interval."""
    high: float
    rising: float
    """The probability that the figure of the week after is above that of the week before."""
    rt: float | None = None
    """The reproduction number that the rate implies, where the target has `generation_days`."""
    rt_low: float | None = None
    rt_high: float | None = None


class Peak(Struct, frozen=True):
    """The highest week of the present season, which may be past or still to come."""

    week: str
    earliest: str
    """With `latest`, the week's 90% interval."""
    latest: str
    height: float
    low: float
    """With `high`, the height's 90% interval."""
    high: float
    passed: float
    """The probability that no week after the newest closed one is higher."""


class Nowcast(Struct, frozen=True):
    """An estimate of one week's official figure."""

    id: str
    target: str
    region: str
    week: str
    horizon: int
    """0 is the newest closed week, 1 the running one; earlier weeks are negative."""
    complete: bool
    """The week has closed."""
    revision: int
    estimate: float
    quantiles: dict[str, float]
    as_of: str
    """The event time of the newest input."""
    model: str
    drivers: list[Driver]
    notes: list[str] = []
    """What a reader should know, such as that a source is still warming up."""
    unit: str | None = None
    levels: dict[str, float] = {}
    """The probability of each intensity level, where the target has thresholds."""
    withdrawn: bool = False
    """The figures behind earlier revisions were withdrawn, and nothing replaces them."""
    stratum: str | None = None
    """The part of the population, such as an age group. Null is all of it."""
    earlier_years_only: bool = False
    """No recent figure is behind it, only what is usual at this time of year. It raises no alert."""
    growth: Growth | None = None
    """At horizon 0, unless there are too few recent figures."""
    peak: Peak | None = None
    """At horizon 0, once there are figures of an earlier season."""

    @property
    def series(self) -> Series:
        return Series(self.target, self.region, self.stratum or "")


class Alert(Struct, frozen=True):
    """One episode of something wrong or new."""

    id: str
    kind: AlertKind
    region: str
    week: str
    """The episode's first week."""
    signals: list[str]
    message: str
    evidence: dict[str, Any]
    supersedes: str | None = None
    """The id of an earlier alert that this record ends or withdraws. Such a record is no new alert."""
    stratum: str | None = None
    """The part of the population, such as an age group. Null is all of it."""
    state: AlertState | None = None
    """Of the alert, when the record was made. Null in the records of 0.1.0, where `supersedes` always withdraws."""
    last_week: str | None = None
    """The episode's last week. Null in the record that raises it."""

    @property
    def withdraws(self) -> bool:
        return self.supersedes is not None and self.state != "ended"


class Rejected(Struct, frozen=True, omit_defaults=True):
    """A record that was not counted. It holds none of the record's text."""

    reason: str
    source: str
    """The file or topic."""
    line: int | None = None
    partition: int | None = None
    offset: int | None = None


def output_id(*parts: object) -> str:
    """Join parts so that different parts never give the same id.

    >>> output_id("ili", "A/B", "2024-W03", 0, 1)
    'ili/A%2FB/2024-W03/0/1'
    """
    return "/".join([_quoted(str(part)) for part in parts])


@lru_cache(maxsize=16_384)
def _quoted(part: str) -> str:
    return quote(part, safe=":+")
