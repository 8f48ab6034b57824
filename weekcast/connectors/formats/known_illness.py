"""Files of diagnoses, and the clusters that are learned from them."""

import re
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from weekcast.connectors.files import read_text, write_whole
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.syndromes import Known
from weekcast.schemas.weeks import Calendar

_AUTHOR, _DIAGNOSIS = ("author", "user", "individual", "patient"), ("diagnosis", "disease")
_MONTH = re.compile(r"(\d{4})[-/.](0?[1-9]|1[0-2])")


def load_known(path: Path | None) -> Known:
    try:
        return msgspec.json.decode(read_text(path), type=Known) if path else Known()
    except msgspec.DecodeError as error:
        raise WeekcastError(f"{path}: not a file that `weekcast syndromes --save` wrote: {error}") from None


def save_known(path: Path, known: Known) -> None:
    write_whole(path, msgspec.json.format(msgspec.json.encode(known)) + b"\n")


def read_diagnoses(path: Path, calendar: Calendar) -> tuple[dict[tuple[str, float], set[str]], bool]:
    """The diagnoses of each author and time, in lower case, and whether the file gives only months."""
    from weekcast.connectors.tables import read_table, read_weeks

    table = read_table(path, (*_AUTHOR, *_DIAGNOSIS))
    month, day = table.find("month"), table.find("date", "day", "time")
    times: list[float | None] = []
    if day is not None:
        times = [moment.timestamp() if moment else None for moment in table.dates(day)]
    elif month is not None:
        months = map(_MONTH.fullmatch, table.texts(month))
        times = [one and datetime(int(one[1]), int(one[2]), 1, tzinfo=UTC).timestamp() for one in months]
    else:
        weeks = read_weeks(table, calendar)
        table, times = weeks.table, [calendar.start(week) for week in weeks.weeks]
    authors, names = table.texts(table.require(*_AUTHOR)), table.texts(table.require(*_DIAGNOSIS))
    diagnoses = defaultdict(set)
    for row, (author, time, name) in enumerate(zip(authors, times, names, strict=True)):
        if name:
            if not author or time is None:
                raise table.error(row, "a diagnosis needs an author, and a date, a week or a month like 2024-03")
            diagnoses[author, time].add(name.casefold())
    if not diagnoses:
        raise WeekcastError(f"{table.source}: it holds no diagnosis")
    return diagnoses, day is None and month is not None
