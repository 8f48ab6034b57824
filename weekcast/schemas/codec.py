"""JSON to validated events and back. This is the only place where events are checked."""

from collections.abc import Sequence
from typing import Any, get_args

import msgspec
import orjson

from weekcast.schemas import limits
from weekcast.schemas.errors import BadValue, quoted, validation_problem
from weekcast.schemas.events import Delete, Event, Official, Pageview, Post, Signal
from weekcast.schemas.platforms import EVENT_SHORTCUTS, SHORTCUTS, DamagedPage, Shortcut, from_platform
from weekcast.schemas.regions import normal_region
from weekcast.schemas.strata import normal_stratum, split_stratum
from weekcast.schemas.times import format_time, parse_time
from weekcast.schemas.weeks import Calendar
from weekcast.schemas.wiki_names import page_name, project_name

_TYPES: dict[str, type[Event]] = {str(kind.__struct_config__.tag): kind for kind in get_args(Event)}
_TIME_FIELDS = ("time", "edited", "issued")
_REASON_CHARS = 200
_NO_SHORTCUT = (msgspec.DecodeError, ValueError, RecursionError)


class PartlyUsable(BadValue):
    """A page of posts of which some are bad. The others are in `events`."""

    def __init__(self, reason: str, events: list[Event]) -> None:
        super().__init__(reason)
        self.events = events


def decode(record: bytes, calendar: Calendar, arrival: float) -> list[Event]:
    """The events in one record: one as a rule, many for a platform's page, none for its control messages.

    >>> decode(b'{"type": "tick", "time": "1970-01-02"}', Calendar.ISO, arrival=1e9)
    [Tick(time=86400.0, final=False)]
    """
    if len(record) > limits.RECORD_BYTES:
        raise BadValue(f"the record is over the limit of {limits.RECORD_BYTES:,} bytes")
    for mark, parse, read in SHORTCUTS:
        if mark in record:
            try:
                found = read(parse(record))
            except _NO_SHORTCUT:
                break  # The general way reads it, or says what is wrong.
            if isinstance(found, list):
                return _validate_page(found, None, calendar, arrival)
            if not _is_ahead(found, arrival):
                return [found]
    try:
        fields = orjson.loads(record)
    except orjson.JSONDecodeError as error:
        raise BadValue(f"broken JSON: {error.msg} at character {error.pos + 1}") from None
    return to_events(fields, calendar, arrival)


def decode_quickly(records: Sequence[bytes], arrival: float) -> Sequence[Post | Delete | None]:
    """For each record the one event that `decode` gives, or None if it has to be asked. This takes half the time."""
    if max(map(len, records)) <= limits.RECORD_BYTES:
        for shortcut in EVENT_SHORTCUTS:
            if shortcut.mark in records[0]:
                return _by_shortcut(shortcut, records, arrival)
    return decode_plain_posts(records, arrival) or [None] * len(records)


def _by_shortcut(shortcut: Shortcut, records: Sequence[bytes], arrival: float) -> list[Post | Delete | None]:
    _, parse, read = shortcut
    found: list[Any] = []
    for record in records:
        try:
            found.append(read(parse(record)))
        except _NO_SHORTCUT:
            found.append(None)
    latest = max([event.edited or event.time for event in found if type(event) is Post], default=0.0)
    if latest > arrival + limits.SECONDS_AHEAD:
        return [None if event and _is_ahead(event, arrival) else event for event in found]
    return found


def _is_ahead(event: Post | Delete, arrival: float) -> bool:
    return isinstance(event, Post) and (event.edited or event.time) > arrival + limits.SECONDS_AHEAD


def decode_plain_posts(records: Sequence[bytes], arrival: float) -> list[Post | Delete] | None:
    """What `decode` gives for each, but faster, if all are good posts or deletes that need only their time read."""
    if max(map(len, records), default=0) > limits.RECORD_BYTES:
        return None
    parsed = []
    try:
        for fields in map(orjson.loads, records):
            if (
                fields["type"] == "post"
                and "region" not in fields
                and "edited" not in fields
                and "issued" not in fields
            ):
                fields["time"] = seconds = parse_time(fields["time"])
                if seconds > arrival + limits.SECONDS_AHEAD:
                    return None
            elif fields["type"] != "delete" or not fields.keys().isdisjoint(_TIME_FIELDS):
                return None
            parsed.append(fields)
        return msgspec.convert(parsed, list[Post | Delete])
    except (ValueError, LookupError, TypeError, msgspec.ValidationError):
        return None


def to_events(fields: Any, calendar: Calendar, arrival: float) -> list[Event]:
    """As `decode`, for JSON that is already parsed. It may change `fields`."""
    tag = fields.get("type") if type(fields) is dict else None
    if type(tag) is str and (tag in _TYPES or (tag := tag.strip().lower()) in _TYPES):
        fields["type"] = tag
        return [_validate(fields, _TYPES[tag], calendar, arrival)]
    try:
        found, problem = from_platform(fields), None
    except DamagedPage as error:
        found, problem = error.usable, str(error)
    if found is not None:
        return _validate_page(found, problem, calendar, arrival)
    if type(fields) is not dict:
        raise BadValue("expected a JSON object")
    problem = "missing field `type`" if tag is None else f"unknown type {quoted(fields['type'])}"
    raise BadValue(f"{problem}: expected one of {', '.join(_TYPES)}, or a platform's raw post")


def _validate_page(page: list[dict[str, Any]], problem: str | None, calendar: Calendar, arrival: float) -> list[Event]:
    events = []
    for fields in page:
        try:
            events.append(_validate(fields, _TYPES[fields["type"]], calendar, arrival))
        except BadValue as error:
            problem = problem or str(error)
    if problem:
        raise PartlyUsable(problem, events)
    return events


def _validate(fields: dict[str, Any], kind: type[Event], calendar: Calendar, arrival: float) -> Event:
    for name in _TIME_FIELDS:
        if name in fields and (value := fields[name]) is not None:
            try:
                fields[name] = seconds = parse_time(value)
            except BadValue as error:
                raise BadValue(f"bad `{name}`: {error}") from None
            if seconds > arrival + limits.SECONDS_AHEAD:
                raise BadValue(f"`{name}` is more than a day ahead of arrival: {format_time(seconds)}")
    event: Any
    try:
        event = msgspec.convert(fields, kind)
    except msgspec.ValidationError as error:
        if mended := _mended(fields):
            return _validate(fields | mended, kind, calendar, arrival)
        raise BadValue(f"bad {fields['type']}: {validation_problem(error)}"[:_REASON_CHARS]) from None
    if "region" in fields and getattr(event, "region", None) is not None:
        event.region = normal_region(event.region) if event.region.strip() or kind is Official else None
    if kind is Pageview:
        event.project = project_name(event.project)
        event.page = page_name(event.page)
    elif kind is Signal or kind is Official:
        _settle_week(event, calendar, arrival)
        event.stratum = normal_stratum(event.stratum)
        if kind is Signal and split_stratum(event.name)[0] != event.name:
            raise BadValue("bad signal: its `name` holds a control character")
    return event


def _mended(fields: dict[str, Any]) -> dict[str, str]:
    """The fields that can only mean one thing, though they are not written as the schema has it."""
    mended = {name: str(fields[name]) for name in ("id", "author", "stratum") if type(fields.get(name)) is int}
    if type(period := fields.get("period")) is str and period != (plain := period.strip().lower()):
        mended["period"] = plain
    return mended


def _settle_week(event: Signal | Official, calendar: Calendar, arrival: float) -> None:
    if event.calendar not in (None, calendar):
        raise BadValue(f"it is for a week of the {event.calendar} calendar: use --calendar {event.calendar}")
    if event.week is not None:
        week = calendar.parse(event.week)
    elif isinstance(event, Signal) and event.time is not None:
        week = calendar.week_of(event.time)
    else:
        raise BadValue("bad signal: it needs `time` or `week`")
    if calendar.start(week) > arrival + limits.SECONDS_AHEAD:
        raise BadValue(f"`week` starts more than a day ahead of arrival: {event.week}")
    if isinstance(event, Official) and event.issued is not None and event.issued < calendar.start(week):
        raise BadValue(f"`issued` is before its week began: {format_time(event.issued)} for {event.week}")
    if isinstance(event, Official) and event.missing and event.value is not None:
        raise BadValue("bad official: with `missing`, its `value` must be null")
    event.week = calendar.label(week)


def encode(value: object) -> bytes:
    """One event or output as JSON, without a line break. An event's times are written as Unix seconds."""
    return msgspec.json.encode(value)
