"""The commented settings file that `weekcast init` writes."""

from collections.abc import Mapping
from datetime import date

import tomlkit
from tomlkit.items import AoT, InlineTable

from weekcast.schemas.weeks import Calendar

_FOLDERS = """\
# Counts, models and outputs are kept in this folder. Paths are relative to this file.
state = "state"
"""

_TOP = """\
# Files saved in this folder are imported by `weekcast {importer}`.
inbox = "inbox"
"""

_CALENDAR = """\
# Weeks start on Monday ("iso") or on Sunday ("mmwr"). This cannot change later.
calendar = "{calendar}"
"""

_TARGET = """
[[targets]]
name = {name}
# When a week ends, the newest official figure is this many weeks older.
delay = {delay}
{unit}
{sources}# The week number at which a season starts. By default, the quietest time of year.
# season_start = 40
# Periods to leave out of training, scores and thresholds.
# exclude = [["2020-W10", "2022-W20"]]
# Each first week under a new case definition.
# definition_changes = ["2023-W40"]
# The epidemic threshold, and where medium, high and very high begin. By default they are learned from past seasons.
# threshold = 3.2
# levels = [9.4, 14.4, 17.4]

# How `weekcast import` and the inbox read a table. Add one of these for each other kind of file.
[[imports]]
files = "*"
{rule}
# Where alerts go. `weekcast deliver --test` tries each destination.
# [[delivery.apprise]]
# url_env = "ALERT_URL"  # holds an address such as mailtos://user:password@example.org or slack://...
# [[delivery.webhook]]
# url = "https://example.org/alerts"
"""

_CONTACT = "Wikimedia requires a way to reach you."
_FEED = "Daily views of the pages in `page_file`, with their redirects. A page added there is backfilled."

Values = Mapping[str, str | date | list[str] | None]


def with_deployment(text: str, calendar: Calendar, kafka: Values | None) -> str:
    """Settings that name their calendar and deployment. If they name none, it is a folder, or with `kafka` Kafka."""
    document = tomlkit.parse(text or _TOP.format(importer="import --watch" if kafka else "run"))
    top = "" if "calendar" in document else _CALENDAR.format(calendar=calendar)
    if not document.keys() & {"state", "kafka"}:
        if kafka:
            document["kafka"] = _given(kafka)
        else:
            top = _FOLDERS + top
    return top + document.as_string()  # Keys at the very top belong to no table, whatever follows them.


def target_tables(
    name: str, delay: int, unit: str | None, sources: list[str] | None, rule: Mapping[str, object]
) -> str:
    """The tables to add at the end of settings that have no target."""
    return _TARGET.format(
        name=tomlkit.item(name).as_string(),
        delay=delay,
        unit=tomlkit.dumps({"unit": unit}).strip() if unit else '# unit = "cases per 100,000"',
        sources=tomlkit.dumps(_given({"sources": sources})),
        rule=tomlkit.dumps({name: _inline(value) for name, value in rule.items() if value}),
    )


def with_feed(text: str, contact: str, feed: Values) -> str:
    """Settings with a Wikimedia feed added. The user's own lines and comments stay as they are."""
    document = tomlkit.parse(text)
    feeds = document.setdefault("feeds", tomlkit.table())
    # Neither `feeds = {...}` nor `feeds.contact = ...` can take a [[table]] in its place.
    is_inline = isinstance(feeds, InlineTable) or any(key and key.is_dotted() for key, _ in document.body)
    if "contact" not in feeds:
        feeds["contact"] = contact if is_inline else tomlkit.item(contact).comment(_CONTACT)
    if "wikimedia" not in feeds:
        feeds["wikimedia"] = tomlkit.array() if is_inline else tomlkit.aot()
    listed = feeds["wikimedia"]
    table = tomlkit.table().add(tomlkit.comment(_FEED)) if isinstance(listed, AoT) else tomlkit.inline_table()
    table.update(_given(feed))
    listed.append(table)
    return document.as_string()


def _inline(value: object) -> object:
    """So that a table such as `where` stays among its rule's lines."""
    if not isinstance(value, dict):
        return value
    (table := tomlkit.inline_table()).update(value)
    return table


def _given(values: Values) -> dict[str, object]:
    return {name: value for name, value in values.items() if value is not None}
