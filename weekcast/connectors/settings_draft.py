"""The commented settings file that `weekcast init` writes."""

import re
import tomllib
from collections.abc import Mapping
from datetime import date

import orjson

from weekcast.schemas.weeks import Calendar

_FOLDERS = """\
# Counts, models and outputs are kept in this folder. Paths are relative to this file.
state = "state"
"""

_TOP = """\
# Files saved in this folder are imported by `weekcast {importer}`.
inbox = "inbox"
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

_KAFKA = """
[kafka]
"""

_CONTACT = "# Wikimedia requires a way to reach you.\n"
_FEEDS_TABLE = re.compile(r"^[ \t]*\[[ \t]*feeds[ \t]*\].*\n", re.MULTILINE)

_FEED = """
# Daily views of the pages in `page_file`, with their redirects. A page added there is backfilled.
[[feeds.wikimedia]]
"""

Values = Mapping[str, str | date | list[str] | None]


def with_deployment(text: str, calendar: Calendar, kafka: Values | None) -> str:
    """Settings that say where the deployment is: as they did, or else in a folder, or with `kafka` on Kafka."""
    if tomllib.loads(text).keys() & {"state", "kafka"}:
        return text
    text = text or _TOP.format(calendar=calendar, importer="import --watch" if kafka else "run")
    return text + _KAFKA + _lines(kafka) if kafka else _FOLDERS + text


def target_tables(name: str, delay: int, unit: str | None, sources: list[str] | None, rule: Values) -> str:
    unit_line = f"unit = {_value(unit)}" if unit else '# unit = "cases per 100,000"'
    return _TARGET.format(
        name=_value(name), delay=delay, unit=unit_line, sources=_lines({"sources": sources}), rule=_lines(rule)
    )


def with_feed(text: str, contact: str, feed: Values) -> str:
    """Settings with a Wikimedia feed added at their end, so that what the user wrote stays as it is."""
    if "contact" not in tomllib.loads(text).get("feeds", {}):
        text += "\n" if _FEEDS_TABLE.search(text + "\n") else "\n[feeds]\n"
        text = _FEEDS_TABLE.sub(lambda table: table[0] + _CONTACT + _lines({"contact": contact}), text, count=1)
    return text + _FEED + _lines(feed)


def _lines(values: Values) -> str:
    return "".join(f"{name} = {_value(value)}\n" for name, value in values.items() if value is not None)


def _value(value: str | date | list[str]) -> str:
    """JSON's strings and lists are TOML's too, but for one control character."""
    return value.isoformat() if isinstance(value, date) else orjson.dumps(value).decode().replace("\x7f", "\\u007f")
