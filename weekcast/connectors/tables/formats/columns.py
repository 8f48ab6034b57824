"""Tables whose cells have types: columns in memory, Parquet and JSON records."""

from collections.abc import Iterable, Mapping
from datetime import datetime, time
from itertools import chain
from typing import Any
from unicodedata import normalize

import numpy as np
import orjson

from weekcast.connectors.tables.coded import Coded
from weekcast.connectors.tables.table import Cells, Table, check_size
from weekcast.schemas import limits
from weekcast.schemas.errors import WeekcastError

_EXACT_INTEGERS = 1e15


def table_from_columns(columns: Mapping[Any, Iterable[Any]], source: str = "the table") -> Table:
    """A table from each heading's values: text, numbers, dates, and None or NaN for what is missing.

    A column may be a list, a NumPy array, or a pandas, Polars or Arrow series.

    >>> table_from_columns({"week": ["2024-W01", "2024-W02"], "value": [5.0, None]}).rows.tolist()
    [['2024-W01', '5'], ['2024-W02', '']]
    """
    cells = [_texts(_as_list(values)) for values in columns.values()]
    if len(set(map(len, cells))) > 1:
        raise WeekcastError(f"{source}: its columns differ in length")
    return _table(source, [cell_text(heading) for heading in columns], cells, "row")


def cell_text(value: object) -> str:
    """A typed cell as a comma-separated file would have it."""
    if isinstance(value, str):
        return normalize("NFC", value)
    if isinstance(value, float):
        return "" if value != value else str(int(value) if value.is_integer() and value < _EXACT_INTEGERS else value)
    if isinstance(value, datetime):  # pandas' NaT is a datetime that differs from itself.
        return "" if value != value else str(value.date() if value.time() == time() else value)
    return "" if value is None or str(value) == "<NA>" else str(value)


def parquet_table(content: bytes, source: str) -> Table:
    table = parquet_columns(content, source)
    try:
        return _table(source, table.column_names, list(map(_arrow_texts, table.columns)), "row")
    except (ValueError, OverflowError) as error:  # Such as a date beyond the year 9999.
        raise WeekcastError(f"{source}: a cell cannot be read: {_first_line(error)}") from None


def parquet_columns(content: bytes, source: str) -> Any:
    """The columns that are not nested, as an Arrow table, if the file is within the limits."""
    import pyarrow as pa
    from pyarrow import parquet

    try:
        about = parquet.read_metadata(pa.BufferReader(content))
        check_size(source, about.num_rows, about.num_rows * about.num_columns)
        check_unpacked(source, sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups)))
        names = [field.name for field in about.schema.to_arrow_schema() if not pa.types.is_nested(field.type)]
        # As dictionaries, so that a long text that many rows share is not written out for each.
        return parquet.ParquetFile(pa.BufferReader(content), read_dictionary=names).read(names, use_threads=False)
    except (pa.ArrowException, OSError, KeyError, ValueError, OverflowError) as error:
        raise WeekcastError(f"{source}: the Parquet file is cut short or damaged: {_first_line(error)}") from None


def json_table(text: str, source: str) -> Table:
    """A list of records, an object that holds one such list or a list for each column, or a record on each line."""
    records = [_flat(record) for record in _records(_documents(text, source), source)]
    header = list(dict.fromkeys(chain.from_iterable(records)))
    check_size(source, len(records), len(records) * len(header))
    return _table(source, header, [_texts([record.get(key) for record in records]) for key in header], "record")


def check_unpacked(source: str, size: int) -> None:
    if size > limits.FILE_BYTES:
        raise WeekcastError(f"{source}: over the limit of {limits.FILE_BYTES:,} bytes once unpacked")


def _table(source: str, header: list[str], columns: list[Cells], line_word: str) -> Table:
    if not columns:
        raise WeekcastError(f"{source}: the table is empty")
    check_size(source, len(columns[0]), len(columns[0]) * len(columns))
    rows = np.column_stack(columns)
    table = Table(source, [name.strip() for name in header], rows, np.arange(1, len(rows) + 1), line_word=line_word)
    return table.only((rows != "").any(axis=1))


def _as_list(values: Any) -> list[Any]:
    if isinstance(values, np.ndarray) and values.dtype.kind == "M":
        values = values.astype("datetime64[us]")  # Finer units would become integers.
    convert = next(
        (getattr(values, name) for name in ("to_pylist", "to_list", "tolist") if hasattr(values, name)), None
    )
    return convert() if convert else list(values)


def _texts(values: list[Any]) -> Cells:
    try:
        return Coded.of(values).array(cell_text, object)
    except TypeError:  # Lists in cells cannot be hashed.
        return np.array([cell_text(value) for value in values], dtype=object)


def _arrow_texts(column: Any) -> Cells:
    import pyarrow as pa

    parts = [np.empty(0, object)]
    for chunk in column.chunks:
        if pa.types.is_float32(chunk.type):  # By way of its shortest text, or 0.1 would become 0.10000000149.
            chunk = chunk.cast(pa.string()).cast(pa.float64())
        coded = chunk.dictionary_encode()
        texts = np.array([*map(cell_text, coded.dictionary.to_pylist()), ""], dtype=object)
        parts.append(texts[coded.indices.cast(pa.int64()).fill_null(-1).to_numpy()])
    return np.concatenate(parts)


def _documents(text: str, source: str) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        try:
            return [orjson.loads(line) for line in text.split("\n") if line.strip()]
        except orjson.JSONDecodeError as in_line:
            # If the first line is a whole record, the fault is in a later one.
            line = text.count("\n", 0, text.find(in_line.doc)) + 1
            problem = f"line {line}: " if line > 1 else f"line {error.lineno}: "
            raise WeekcastError(f"{source}, {problem}the JSON is broken or cut short") from None


def _records(document: Any, source: str) -> list[dict[str, Any]]:
    def is_records(value: Any) -> bool:
        return isinstance(value, list) and bool(value) and all(isinstance(one, dict) for one in value)

    if is_records(document):
        return list(document)
    members = list(document.values()) if isinstance(document, dict) else []
    if len(members) > 1 and all(isinstance(one, list) and len(one) == len(members[0]) for one in members):
        return [dict(zip(document, row, strict=True)) for row in zip(*members, strict=True)]
    lists = [value for value in _flat(document).values() if is_records(value)] if isinstance(document, dict) else []
    if not lists:
        raise WeekcastError(f"{source}: the JSON holds no list of records")
    return list(max(lists, key=len))


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    """With the members of the objects in it, which many APIs put under `attributes` or `fields`."""
    if dict not in set(map(type, record.values())):
        return record
    flat = {key: value for key, value in record.items() if not isinstance(value, dict)}
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{name}" if name in flat else name: inner for name, inner in value.items()}
    return flat


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0][:120]
