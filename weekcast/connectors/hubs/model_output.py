"""Read the quantile forecasts in any team's hubverse model output."""

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

from weekcast.connectors.files import display_name, open_bytes, whole_content
from weekcast.connectors.hubs.schedule import CALENDARS
from weekcast.connectors.tables import Table, table_from_bytes
from weekcast.connectors.tables.cells import BadCell, heading_key, is_missing
from weekcast.connectors.tables.coded import Coded, zipped
from weekcast.connectors.tables.dates import parse_dates
from weekcast.connectors.tables.formats.columns import cell_text, parquet_columns
from weekcast.connectors.tables.table import check_size, listed
from weekcast.connectors.tables.vocabulary import heading_kind
from weekcast.models.contract import Floats
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings.imports import TableOptions

_ROUND_COLUMNS = ("referencedate", "origindate", "forecastdate")
_NEEDED = ("output_type", "output_type_id", "value")
_NAMED_FILE = re.compile(r"(?:\d{4}-\d\d-\d\d-)?(.+?)(?:\.(?:csv|gz|snappy|parquet))*", re.IGNORECASE | re.DOTALL)
_SUFFIXES = (".csv", ".csv.gz", ".parquet")
_TEXT = pa.dictionary(pa.int32(), pa.string())

Columns = dict[str, Coded[str]]
"""By `heading_key`. Until `only` is applied, a column may list values that none of its rows has."""


@dataclass(frozen=True)
class ModelOutput:
    """One file's forecasts of single weeks. Each column has an entry for each forecast."""

    source: str
    model: Coded[str]
    target: Coded[str]
    location: Coded[str]
    stratum: Coded[str]
    horizon: Coded[int]
    last_day: Coded[date]
    """Of the week that is forecast."""
    round: Coded[date]
    levels: tuple[float, ...]
    quantiles: Floats
    """A row for each forecast and a column for each of the ascending `levels`. NaN where the file gives none."""


def output_files(paths: Iterable[Path]) -> list[Path]:
    """The files, and those in the folders. Of a hub's folder, that is the files under `model-output`."""
    found: list[Path] = []
    for path in paths:
        folder = path / "model-output" if (path / "model-output").is_dir() else path
        inside = sorted(one for one in folder.rglob("[!.]*") if one.name.lower().endswith(_SUFFIXES))
        if path.is_dir() and not inside:
            raise WeekcastError(f"{folder}: it has no CSV or Parquet file")
        found += inside or [path]
    return list({os.path.abspath(path): path for path in found}.values())


def read_model_output(file: Path | Table) -> ModelOutput | None:
    """None if it has no quantiles of single weeks. The model is that of a `model_id` column, or of the file's name."""
    if isinstance(file, Table):
        source, (columns, values) = file.source, _table_columns(file)
    else:
        source, (columns, values) = display_name(file), _file_columns(file)
    rows = columns["outputtype"].array(lambda kind: kind.lower() == "quantile", bool)
    for name in columns.keys() & {"horizon", "targetenddate"}:
        rows &= ~columns[name].array(is_missing, bool)  # A season's peak belongs to no week.
    if not rows.any():
        return None
    if not rows.all():
        columns = {name: Coded(column.values, column.codes[rows]) for name, column in columns.items()}
        values = values[rows]
    model = _NAMED_FILE.fullmatch(Path(source).name)
    try:
        return _forecasts(source, model[1] if model else source, columns, values)
    except BadCell as error:
        raise WeekcastError(f"{source}: {error}") from None


def spelled_alike(names: Coded[str]) -> Coded[str]:
    """Names that differ only in letter case or spacing get the first one's spelling."""
    first: dict[str, str] = {}
    return names.map(lambda name: first.setdefault(" ".join(name.casefold().split()), name))


def _file_columns(path: Path) -> tuple[Columns, Floats]:
    """Arrow reads a file in the hubs' own form many times faster than the reader of tables as people save them."""
    source = display_name(path)
    with open_bytes(path) as file:
        content = whole_content(file, source)
    try:
        table = parquet_columns(content, source) if content.startswith(b"PAR1") else _csv(content)
        check_size(source, table.num_rows, table.num_rows * table.num_columns)
        columns = {heading_key(name): _coded(table[name]) for name in table.column_names if name != "value"}
        if columns.keys() >= {"outputtype", "outputtypeid"}:
            return columns, _numbers(table["value"].cast(pa.float64()).combine_chunks())
    except (pa.ArrowException, KeyError, UnicodeError):
        pass
    return _table_columns(table_from_bytes(content, source, TableOptions(where=dict.fromkeys(_NEEDED, ""))))


def _csv(content: bytes) -> pa.Table:
    names = content[: content.find(b"\n")].decode("utf-8-sig").strip().replace('"', "").split(",")
    kinds = csv.ConvertOptions(column_types=dict.fromkeys(names, _TEXT) | {"value": pa.float64()})
    return csv.read_csv(
        pa.BufferReader(content), csv.ReadOptions(use_threads=False, block_size=1 << 24), convert_options=kinds
    )


def _coded(column: pa.ChunkedArray) -> Coded[str]:
    coded = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    coded = coded if pa.types.is_dictionary(coded.type) else coded.dictionary_encode()
    texts = _texts((*coded.dictionary.to_pylist(), None))
    codes = coded.indices.fill_null(len(coded.dictionary)) if coded.null_count else coded.indices
    return Coded(texts.values, texts.codes.take(_numbers(codes)))


def _numbers(array: pa.Array) -> np.ndarray:
    """Arrow's own conversion imports pandas, if that is there, which takes as long as reading a hundred files."""
    return array.to_numpy(zero_copy_only=False) if array.null_count else np.from_dlpack(array)


@lru_cache(maxsize=256)
def _texts(values: tuple[Any, ...]) -> Coded[str]:
    """A hub's files mostly have the same values."""
    return Coded.of([cell_text(value).strip() for value in values])


def _table_columns(table: Table) -> tuple[Columns, Floats]:
    *_, value = map(table.require, _NEEDED)
    columns = {heading_key(name): table.coded(at) for at, name in enumerate(table.header) if at != value}
    return columns, table.numbers(value)


def _forecasts(source: str, model: str, columns: Columns, values: Floats) -> ModelOutput:
    levels = columns.pop("outputtypeid").only(np.arange(len(values))).map(_level)
    round_name = next((name for name in _ROUND_COLUMNS if name in columns), None)
    if not round_name or not columns.keys() & {"horizon", "targetenddate"}:
        needed = "`reference_date` or `origin_date`, and `horizon` or `target_end_date`"
        raise WeekcastError(f"{source}: to say which weeks it forecasts, it needs {needed}")
    columns.pop("", None)  # The row numbers that pandas and R save.
    del columns["outputtype"]
    columns |= {name: spelled_alike(columns[name]) for name in columns.keys() & {"target", "location"}}
    forecasts, first_rows = _distinct(columns.values(), len(values))
    ascending = sorted(levels.values)
    cells = forecasts * len(ascending) + levels.array(ascending.index, np.intp)
    if (uses := np.bincount(cells)).max() > 1:
        row = int(np.argmax(cells == uses.argmax()))
        task = listed([column.values[column.codes[row]] for column in (*columns.values(), levels.map(str))])
        raise WeekcastError(f"{source}: it has this row twice: {task}")
    quantiles = np.full((len(first_rows), len(ascending)), np.nan)
    quantiles.ravel()[cells] = values

    def column(name: str, otherwise: str = "") -> Coded[str]:
        return columns[name].only(first_rows) if name in columns else Coded.constant(otherwise, len(first_rows))

    rounds = _days(column(round_name))
    if "horizon" in columns:
        horizons = column("horizon").map(_horizon)
        days = _days(column("targetenddate")) if "targetenddate" in columns else _paired(_weeks_on, rounds, horizons)
    else:
        days = _days(column("targetenddate"))
        horizons = _paired(lambda start, day: round((day - start).days / 7), rounds, days)
    if odd := [day for day in days.values if day.isoweekday() not in CALENDARS]:
        raise WeekcastError(f"{source}: a week ends on a Saturday or a Sunday, and not on {odd[0]:%A %Y-%m-%d}")
    stratum = next((name for name in columns if _is_stratum(name)), "")
    named = column("modelid", model), column("target"), column("location"), column(stratum)
    return ModelOutput(source, *named, horizons, days, rounds, tuple(ascending), quantiles)


def _distinct(columns: Iterable[Coded[str]], rows: int) -> tuple[np.ndarray, np.ndarray]:
    """For each row the number of its forecast, and each forecast's first row."""
    codes, combinations = np.zeros(rows, np.int64), 1
    for column in columns:
        if (combinations := combinations * len(column.values)) > 1 << 62:
            codes, combinations = np.unique(codes, return_inverse=True)[1], rows * len(column.values)
        codes = codes * len(column.values) + column.codes
    starts = np.flatnonzero(np.diff(codes, prepend=-1))  # A forecast's rows mostly follow each other.
    _, first, numbers = np.unique(codes[starts], return_index=True, return_inverse=True)
    order = np.argsort(first)
    return np.repeat(np.argsort(order)[numbers], np.diff(starts, append=rows)), starts[first[order]]


def _paired(combine: Callable[[Any, Any], Any], first: Coded[Any], second: Coded[Any]) -> Coded[Any]:
    return zipped(first, second).map(lambda pair: combine(*pair))


def _weeks_on(day: date, weeks: int) -> date:
    return day + timedelta(weeks=weeks)


def _days(column: Coded[str]) -> Coded[date]:
    return column.map(_parsed_days(tuple(column.values)).__getitem__)


@lru_cache(maxsize=1024)
def _parsed_days(texts: tuple[str, ...]) -> dict[str, date]:
    return {text: moment.date() for text, moment in parse_dates(texts).items()}


@lru_cache(maxsize=1024)
def _is_stratum(heading: str) -> bool:
    return heading_kind(heading) == "stratum"


@lru_cache(maxsize=1024)
def _level(text: str) -> float:
    """Rounded, since a level that was computed may come as 0.15000000000000002."""
    if not re.fullmatch(r"0?[.,]\d+|\d(\.\d+)?e-\d+", text, re.IGNORECASE):
        raise BadCell(text, "in column `output_type_id` is no quantile level between 0 and 1")
    return round(float(text.replace(",", ".")), 6)


def _horizon(text: str) -> int:
    if not re.fullmatch(r"[+-]?\d{1,3}(\.0*)?", text):
        raise BadCell(text, "in column `horizon` is no number of weeks")
    return int(float(text))
