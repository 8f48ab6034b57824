"""When alerts are raised."""

from typing import Annotated, Literal

from msgspec import Meta

from weekcast.schemas.settings.base import Section

Method = Literal["default", "ears-c1", "ears-c2", "ears-c3", "farrington"]


class FarringtonSettings(Section, frozen=True):
    """The `[alerts.farrington]` table."""

    years: Annotated[int, Meta(ge=1, le=10)] = 3
    """How many past years are fitted."""
    periods: Annotated[int, Meta(ge=1, le=20)] = 1
    """With 1, only the seven weeks around this date in each year are fitted. With more, the whole year, in parts."""


class AlertSettings(Section, frozen=True):
    """The `[alerts]` table."""

    method: Method = "default"
    """How outbreaks are detected."""
    alpha: Annotated[float, Meta(ge=1e-9, lt=0.5)] | None = None
    """The chance of a false alarm in a week for one series: 0.03 with the default method, which lowers it when a
    source has more series, 0.01 with Farrington and 0.001 with EARS."""
    min_count: Annotated[int, Meta(ge=2)] = 5
    """The fewest authors or articles in a week that can be an outbreak."""
    min_views: Annotated[int, Meta(ge=2)] = 100
    """The fewest views of a page in a week that can be an outbreak."""
    min_ratio: Annotated[float, Meta(ge=1)] = 1.75
    """With the default method, how many times the expected value is an outbreak. Official figures are exempt."""
    sources: tuple[str, ...] = ("*",)
    """Patterns for the sources watched for outbreaks: `post`, `news`, `pageview/*`, `signal/*`, `official`."""
    post_signals: tuple[str, ...] = ("*:ill",)
    """Patterns for the signals of posts that are watched. Only `:ill` counts authors, and not posts."""
    ignore: tuple[str, ...] = ("hangover:ill", "stress:ill", "malaise:ill", "pain:ill", "other *", "infection")
    """Patterns for signals, pages and targets that are not watched for outbreaks."""
    epidemic_probability: Annotated[float, Meta(gt=0, lt=1)] = 0.7
    """How likely a nowcast must be to lie above the epidemic threshold."""
    silence_hours: Annotated[float, Meta(gt=0)] = 12.0
    """The shortest silence that is an outage. A source that usually pauses is given longer."""
    farrington: FarringtonSettings = FarringtonSettings()
    link_days: Annotated[float, Meta(ge=0, le=56)] = 0.0
    """For how long links to the posts behind alerts are kept. With 0, none are."""
    link_pattern: Annotated[str, Meta(pattern=r"^$|^https?://.*\{id\}")] = ""
    """The link of a post that has no `url` and is not from Bluesky, with `{id}` for its id."""
