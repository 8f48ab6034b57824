"""A target: one official series, as an epidemiologist describes it."""

from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, structs

from weekcast.schemas.events import Name
from weekcast.schemas.regions import ALL
from weekcast.schemas.series import Series
from weekcast.schemas.settings.base import Section
from weekcast.schemas.weeks import Calendar

Delay = Annotated[int, Meta(ge=0, le=52)]
WeekNumber = Annotated[int, Meta(ge=1, le=52)]

LEAST_SEASON_WEEKS = 12


class Target(Section, frozen=True):
    """One `[[targets]]` table. Without `region` it applies to every region, and a region's own table adds to it."""

    name: Name
    region: Name | None = None
    unit: str | None = None
    delay: Delay | None = None
    """When week W ends, figures up to W minus this are known. Defaults to the top-level `delay`."""
    season_start: WeekNumber | None = None
    """The week number at which a season starts. By default, the quietest time of year."""
    exclude: tuple[tuple[str, str], ...] = ()
    """First and last week of each period to leave out of training, scores and thresholds."""
    definition_changes: tuple[str, ...] = ()
    """Each first week under a new case definition: figures before it are not comparable with those after."""
    model: str = "default"
    parameters: dict[str, Any] = {}
    """Passed to the model."""
    sources: tuple[str, ...] | None = None
    """Patterns for the sources that feed it, such as `post` or `pageview/it.*`, instead of the default choice."""
    signal_regions: tuple[str, ...] | None = None
    """The regions whose signals feed it, instead of its own and its country."""
    only: Path | None = None
    """A file of signal names: no others are used."""
    threshold: Annotated[float, Meta(gt=0)] | None = None
    """The epidemic threshold. By default it is learned from past seasons."""
    levels: tuple[float, float, float] | None = None
    """Where medium, high and very high intensity begin. By default they are learned from past seasons."""
    stratum: Name | None = None
    """Makes this the table of one part of the population, such as an age group."""
    season_weeks: tuple[WeekNumber, WeekNumber] | None = None
    """The first and last week number of the season that thresholds are learned from. By default 40 to 20, or as many
    weeks around the wave where that comes at another time of year."""
    generation_days: Annotated[float, Meta(gt=0, le=365)] | None = None
    """The mean time from one infection to those that it causes. With it, nowcasts give the reproduction number."""
    related: tuple[str, ...] | None = None
    """The other targets whose figures for the same region and stratum feed it. By default, all of up to eight."""

    def __post_init__(self) -> None:
        if self.season_weeks and (self.season_weeks[1] - self.season_weeks[0]) % 52 + 1 < LEAST_SEASON_WEEKS:
            raise ValueError(f"the `season_weeks` of target {self.name!r} must span {LEAST_SEASON_WEEKS} weeks or more")
        if self.levels and not (self.threshold or 0) <= self.levels[0] <= self.levels[1] <= self.levels[2]:
            raise ValueError(f"the `levels` of target {self.name!r} must rise, starting from its `threshold` or 0")

    @property
    def series(self) -> Series:
        return Series(self.name, self.region or ALL, self.stratum or "")

    def for_a_stratum(self) -> "Target":
        """What a stratum inherits from a table of the whole population, whose thresholds say nothing about a part."""
        return structs.replace(self, threshold=None, levels=None)

    def due_week(self, week: int) -> int:
        """The week by whose end the figure of `week` is usually out."""
        return week + (self.delay or 0)

    def issue_time(self, calendar: Calendar, week: int, issued: float | None = None) -> float:
        """When a figure of `week` counts as issued: at its own date or, if it has none, when it was due."""
        return calendar.end(self.due_week(week)) if issued is None else calendar.dated_issue(issued)
