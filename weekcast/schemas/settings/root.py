"""All settings of one deployment."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta, structs

from weekcast.schemas.regions import normal_region
from weekcast.schemas.settings.alerts import AlertSettings
from weekcast.schemas.settings.base import Section
from weekcast.schemas.settings.delivery import DeliverySettings
from weekcast.schemas.settings.feeds import FeedSettings
from weekcast.schemas.settings.imports import ImportRule
from weekcast.schemas.settings.kafka import KafkaSettings
from weekcast.schemas.settings.news import NewsSettings
from weekcast.schemas.settings.syndromes import SyndromeSettings
from weekcast.schemas.settings.targets import Delay, Target
from weekcast.schemas.settings.text import TextSettings
from weekcast.schemas.settings.topics import TopicSettings
from weekcast.schemas.settings.web import WebSettings
from weekcast.schemas.strata import normal_stratum
from weekcast.schemas.weeks import Calendar

_DEFINITION_CHANGES: dict[tuple[Calendar, str, str], tuple[str, ...]] = {(Calendar.MMWR, "ili", "US-NY"): ("2025-W40",)}
"""Known changes in the series that weekcast's own readers name. They apply to a target that lists none.

CDC's ILINet has no series for New York City from 2025-W40, and in that week the state's providers rose from 153 to 237.
"""


class Settings(Section, frozen=True):
    """The settings file. Every field has a default."""

    state: Path | None = None
    """The folder of a deployment without Kafka, which commands then need not be told."""
    inbox: Path | None = None
    """A folder whose files are imported as they appear."""
    calendar: Calendar = Calendar.ISO
    delay: Delay = 2
    """When week W ends, official figures up to W minus this are known."""
    grace_hours: Annotated[float, Meta(ge=0, le=24 * 14)] = 36.0
    """How long after its end a week waits for a source that is behind."""
    retention_weeks: Annotated[float, Meta(gt=0)] = 8.0
    """A week's post ids and author hashes are forgotten when no post has arrived for it in this long."""
    max_ids: Annotated[int, Meta(ge=1, le=1_000_000_000_000)] = 100_000_000
    """The most post ids remembered, over all partitions."""
    groups: dict[str, tuple[str, ...]] = {}
    """Regions made of other regions."""
    targets: tuple[Target, ...] = ()
    imports: tuple[ImportRule, ...] = ()
    text: TextSettings = TextSettings()
    news: NewsSettings = NewsSettings()
    topics: TopicSettings = TopicSettings()
    alerts: AlertSettings = AlertSettings()
    syndromes: SyndromeSettings = SyndromeSettings()
    feeds: FeedSettings = FeedSettings()
    delivery: DeliverySettings = DeliverySettings()
    kafka: KafkaSettings = KafkaSettings()
    web: WebSettings = WebSettings()

    def __post_init__(self) -> None:
        if len(self._tables()) < len(self.targets):
            raise ValueError("two `[[targets]]` tables have the same `name`, `region` and `stratum`: join them")
        for target in self.targets:
            for label in target.definition_changes:
                self.calendar.parse(label)
            for first, last in target.exclude:
                if self.calendar.parse(first) > self.calendar.parse(last):
                    raise ValueError(f"target {target.name!r} excludes {first} to {last}, which runs backwards")

    def target(self, name: str, region: str, stratum: str = "") -> Target:
        """The settings of one series, with `region`, `stratum` and `delay` filled in."""
        tables = self._tables()
        general = tables.get((name, None, None)) or Target(name)
        table = tables.get((name, region, None)) or general
        if stratum:
            table, general = table.for_a_stratum(), general.for_a_stratum()
            for key in ((name, None, stratum), (name, region, stratum)):
                table = _overridden(table, tables.get(key, general), general)
        delay = self.delay if table.delay is None else table.delay
        changes = table.definition_changes or _DEFINITION_CHANGES.get((self.calendar, name, region), ())
        return structs.replace(table, region=region, stratum=stratum or None, delay=delay, definition_changes=changes)

    def _tables(self) -> dict[tuple[str, str | None, str | None], Target]:
        return {
            (table.name, table.region and normal_region(table.region), normal_stratum(table.stratum)): table
            for table in self.targets
        }


def _overridden(table: Target, by: Target, general: Target) -> Target:
    """The table, with each setting in which `by` departs from the target's general table."""
    own = {name: value for name, value in structs.asdict(by).items() if value != getattr(general, name)}
    return structs.replace(table, **(own | {"parameters": by.parameters} if "model" in own else own))
