"""The events that producers send, as they are once decoded: times in Unix seconds, regions normalised."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from weekcast.schemas import limits
from weekcast.schemas.series import Series
from weekcast.schemas.weeks import Calendar

Time = Annotated[float, Meta(description="ISO 8601 or Unix seconds", extra_json_schema={"type": ["string", "number"]})]
Name = Annotated[str, Meta(min_length=1, max_length=limits.NAME_CHARS)]
Region = Annotated[str, Meta(max_length=limits.NAME_CHARS, description="An ISO 3166 code, or any name")]
Stratum = Annotated[str, Meta(max_length=limits.NAME_CHARS, description="Part of the population, like an age group")]
Id = Annotated[str, Meta(min_length=1, extra_json_schema={"type": ["string", "integer"]})]
Amount = Annotated[float, Meta(ge=0, le=limits.VALUE)]
Imported = Annotated[float, Meta(description="When the import that brought it was made, in Unix seconds: see `undo`")]
WeekLabel = Annotated[str, Meta(description="A week of the deployment's calendar, like 2024-W03")]


class _Event(Struct, tag_field="type", omit_defaults=True, gc=False):
    pass


class Post(_Event, tag="post"):
    """Something a person wrote. The same `id` again is ignored, unless `edited` is later."""

    id: Id
    time: Time
    text: str
    author: str | None = None
    location: str | None = None
    """The place in the author's profile, as they typed it."""
    region: Region | None = None
    """Overrides geolocation."""
    lang: str | None = None
    repost: bool | None = False
    edited: Time | None = None
    coordinates: tuple[Annotated[float, Meta(ge=-180, le=180)], Annotated[float, Meta(ge=-90, le=90)]] | None = None
    """Longitude, then latitude."""
    place: str | None = None
    """The place that the platform attached to the post, such as `Austin, TX, US`."""
    feed: str | None = None
    """The feed it came by, which the settings may give a default region."""
    only_if_known: bool = False
    """It is an edit, and is passed over unless the post itself was counted."""
    url: str | None = None
    """Where it can be read. It is kept only if `[alerts] link_days` asks for that."""


class Pageview(_Event, tag="pageview"):
    """Views of a page in the period that starts at `time`, or single hits if there is no `period`."""

    time: Time
    project: Name
    page: Name
    views: Amount = 1.0
    period: Literal["hour", "day", "week"] | None = None
    id: Id | None = None
    imported: Imported | None = None


class News(_Event, tag="news"):
    """An article. The same `id` again is ignored."""

    id: Id
    time: Time
    text: str
    title: str | None = None
    url: str | None = None
    region: Region | None = None
    imported: Imported | None = None


class Signal(_Event, tag="signal"):
    """One week's value of a ready-made series. It needs `time` or `week`."""

    source: Name
    name: Name
    value: Amount
    time: Time | None = None
    week: WeekLabel | None = None
    region: Region | None = None
    calendar: Calendar | None = None
    """If given, a deployment with the other calendar rejects the value."""
    stratum: Stratum | None = None
    imported: Imported | None = None


class Official(_Event, tag="official"):
    """An official figure. A later `issued` revises it, the same `issued` corrects it, a null value erases it."""

    target: Name
    region: Name
    week: WeekLabel
    value: Amount | None
    issued: Time | None = None
    calendar: Calendar | None = None
    """The calendar that `week` counts in. A deployment with the other one rejects the figure."""
    stratum: Stratum | None = None
    missing: bool = False
    """With a null value: this issue says that the week has no figure. Earlier issues stay, as what was known then."""
    unfinished: bool = False
    """It was counted part-way through a week. It is kept and watched for outbreaks, and no model uses it."""

    @property
    def series(self) -> Series:
        return Series(self.target, self.region, self.stratum or "")


class Delete(_Event, tag="delete"):
    """The post with this `id` was deleted."""

    id: Id
    author: str | None = None


class DeleteAccount(_Event, tag="delete_account"):
    """This author's account was deleted or closed. Links to its posts are dropped, and their counts stay."""

    author: Id


class Undo(_Event, tag="undo"):
    """Take back what one import did to one signal, page or article. The values that it replaced count again."""

    imported: Imported
    source: Annotated[str, Meta(pattern="^(news$|(pageview|signal)/.)")]
    """`news`, `pageview/PROJECT` or `signal/SOURCE`."""
    name: Id
    """The article's id, the page, or the signal's name."""


class Tick(_Event, tag="tick"):
    """The clock has reached `time`. With `final`, the week that holds `time` closes too."""

    time: Time
    final: bool = False


Event = Post | Pageview | News | Signal | Official | Delete | DeleteAccount | Undo | Tick
