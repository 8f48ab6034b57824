"""`weekcast.tag` and `weekcast.counts`."""

import json
import time
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

import msgspec
import narwhals.stable.v2 as nw

from weekcast.connectors.readers import load_reader
from weekcast.connectors.tables.table import listed
from weekcast.engine.counting.intake import Batch
from weekcast.engine.queries.tables import Selection, count_listing
from weekcast.frames.arguments import LOG, CalendarName, Config, command_errors, settings_from
from weekcast.frames.conversion import Frame, Library, Source, as_path, columns_of, is_path, library_for, to_frame
from weekcast.frames.drawing import with_chart
from weekcast.operations.event_input import EventInput
from weekcast.operations.in_memory import InMemory
from weekcast.operations.texts.tagging import tagged
from weekcast.schemas.errors import Misuse, WeekcastError
from weekcast.schemas.events import News, Post
from weekcast.web.notebook import count_chart

_FIELDS = ("type", *Post.__struct_fields__, *News.__struct_fields__)
_POST_COLUMNS = ("id", "lang", "country", "region", "illness_report", "mentions")


@command_errors()
def tag(
    posts: Source | Sequence[str],
    *,
    map: Mapping[str, str] | None = None,
    config: Config = None,
    library: Library | None = None,
) -> Frame:
    """A row for each post or article, with the fields that `weekcast tag` prints.

    Args:
        posts: A frame whose columns are the fields of `post` or `news` events, a column or list of texts, or a file of
            events. Only `text` is needed. Without `id`, rows are numbered from 0. A bad row is skipped, with a warning.
        map: The column that holds a field, such as `{"text": "body"}`.

    >>> import weekcast
    >>> tags = weekcast.tag(["I woke up with a fever and I feel awful", "What a lovely day it is today"])
    >>> [[mention["concept"] for mention in found][:1] for found in tags.mentions], tags.illness_report.tolist()
    ([['fever'], []], [True, False])
    """
    library, (settings, _) = library_for(library, posts), settings_from(config)
    source, reader = event_input(posts, map, needs_time=False), load_reader(settings)
    lines = [line for events in source.events(settings.calendar) for line in tagged(reader, events)]
    source.finish()
    columns = list(dict.fromkeys(name for kind in dict.fromkeys(tuple(line) for line in lines) for name in kind))
    rows = ([line.get(name) for name in columns] for line in msgspec.to_builtins(lines))
    return to_frame(columns or _POST_COLUMNS, rows, library)


@command_errors()
def counts(
    posts: Source,
    *,
    map: Mapping[str, str] | None = None,
    calendar: CalendarName = None,
    config: Config = None,
    library: Library | None = None,
) -> Frame:
    """Weekly counts of each signal by region, in the columns of `weekcast counts`.

    `posts` and `map` are as for `tag`, and each post needs a `time`.

    >>> import pandas as pd, weekcast
    >>> posts = pd.DataFrame({"time": ["2024-01-03", "2024-01-04"], "text": ["I have a fever", "Nice weather today"]})
    >>> weekcast.counts(posts).query("signal in ['all', 'fever']")[["week", "signal", "count"]].values.tolist()
    [['2024-W01', 'all', 2], ['2024-W01', 'fever', 1]]
    """
    library, (settings, _) = library_for(library, posts), settings_from(config, calendar)
    engine, source = InMemory(settings), event_input(posts, map)
    engine.read(source)
    source.finish()
    columns, found, _ = count_listing(engine.counts(), Selection())
    rows = list(found)
    return with_chart(to_frame(columns, rows, library), lambda: count_chart(settings.calendar, columns, rows))


def event_input(posts: Source, names: Mapping[str, str] | None = None, needs_time: bool = True) -> EventInput:
    """A frame's rows go the way of a file's lines, so they are checked alike."""
    if is_path(posts):
        return EventInput([as_path(posts)], LOG)
    fields, now = _fields(posts, names or {}), time.time()
    if absent := [name for name in ("text", "time")[: 1 + needs_time] if name not in fields]:
        raise WeekcastError(f'posts: no column is headed `{absent[0]}`: name it, as in map={{"{absent[0]}": "..."}}')
    usual = {"type": "post"} | ({} if needs_time else {"time": now})
    fields.setdefault("id", list(range(len(fields["text"]))))
    events = (
        usual | {name: value for name, value in zip(fields, row, strict=True) if value is not None}
        for row in zip(*fields.values(), strict=True)
    )
    encode = msgspec.json.Encoder(enc_hook=_plain).encode
    return EventInput([Batch.numbered([_record(encode, event) for event in events], "posts", now)], LOG)


def _fields(posts: Source, names: Mapping[str, str]) -> dict[str, list[Any]]:
    """The columns that are fields of an event, in any letter case."""
    if isinstance(posts, list | tuple):
        return {"text": list(posts)}
    if nw.dependencies.is_into_series(posts):
        frame = nw.from_native(posts, series_only=True).alias("text").to_frame().to_native()
        return {"text": columns_of(frame, "posts")["text"]}
    columns = {str(name).strip().lower(): values for name, values in columns_of(posts, "posts").items()}
    for field, name in names.items():
        if field not in _FIELDS:
            raise Misuse(f"map: posts and articles have no field `{field}`")
        if name and name.strip().lower() not in columns:
            raise WeekcastError(f"posts: no column is headed `{name}`; it has {listed(list(columns), 40)}")
    headings = {field: names.get(field, field).strip().lower() for field in _FIELDS}
    return {field: columns[name] for field, name in headings.items() if name in columns}


def _record(encode: Any, event: dict[str, Any]) -> bytes:
    try:
        return encode(event)
    except UnicodeEncodeError:  # Half of an emoji, in a text that was cut short.
        return json.dumps(event, default=_plain, ensure_ascii=False).encode(errors="replace")


def _plain(value: Any) -> Any:
    if isinstance(value, date):
        return value.isoformat()
    return value.tolist() if hasattr(value, "tolist") else str(value)
