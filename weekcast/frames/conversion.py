"""From pandas, Polars or Arrow to the tables that the commands read, and from their rows back."""

import os
from collections.abc import Iterable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

import narwhals.stable.v2 as nw
import numpy as np
import pyarrow as pa
from narwhals.exceptions import NarwhalsError

from weekcast.connectors.tables import Table, table_from_columns
from weekcast.schemas.errors import Misuse, WeekcastError

Library = Literal["pandas", "polars", "pyarrow"]
Frame = Any
"""A DataFrame of pandas or Polars, or an Arrow table. Neither library is required, so their types cannot be named."""
Source = str | os.PathLike[str] | Frame
"""A frame, or the path of a file."""

_LIBRARIES: tuple[Library, ...] = ("pandas", "polars", "pyarrow")
_TYPES_WHEN_EMPTY = dict.fromkeys(("value", "count", "estimate", "cases", "deaths"), pa.float64())


def is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def as_path(source: Source) -> Path:
    return Path(source).expanduser()


def as_table(source: Source, name: str) -> Path | Table:
    """What the table reader takes. Messages call a frame by the argument's `name`."""
    return as_path(source) if is_path(source) else table_from_columns(columns_of(source, name), name)


def columns_of(source: Frame, name: str) -> dict[Any, list[Any]]:
    """With None for whatever the library calls missing."""
    try:
        frame = nw.from_native(_with_index(source), pass_through=True)
        if isinstance(frame, nw.LazyFrame):
            frame = frame.collect()
        if not isinstance(frame, nw.DataFrame):
            raise Misuse(f"{name}: expected a pandas or Polars DataFrame, or a path, and got {type(source).__name__}")
        return {column.name: _values(column) for column in frame.iter_columns()}
    except NarwhalsError as error:
        raise WeekcastError(f"{name}: {' '.join(str(error).split())}") from None


def _with_index(source: Frame) -> Frame:
    """A pandas index that does more than number the rows becomes a column, and periods become their days."""
    if not (nw.dependencies.is_pandas_dataframe(source) or nw.dependencies.is_pandas_series(source)):
        return source
    frame = source.to_frame(source.name or "value") if source.ndim == 1 else source
    names = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if frame.index.names == [None] and frame.index.inferred_type in ("datetime64", "date", "period", "string"):
        kind = "week" if frame.index.inferred_type == "string" else "date"
        if not {"week", "date"} & {str(name).lower() for name in frame.columns}:
            frame, names = frame.rename_axis(kind), [kind]
    frame = frame.reset_index(names) if names else frame
    periods = {name: frame[name].dt.start_time for name, kind in frame.dtypes.items() if kind.name.startswith("period")}
    return frame.assign(**periods) if periods else frame


def _values(column: Any) -> list[Any]:
    values = column.to_list()
    if column.dtype == nw.Float32:  # By way of its shortest text, or 0.1 would become 0.10000000149.
        values = column.to_numpy().astype(np.float32).astype(str).astype(float).tolist()
    for row in np.flatnonzero(column.is_null().to_numpy()).tolist():
        values[row] = None
    return values


def library_for(chosen: Library | None, *sources: object) -> Library:
    """The chosen one, or that of the first frame among the sources, or else the first that is installed."""
    if chosen is None:
        used = [kind.__module__.partition(".")[0] for source in sources for kind in type(source).__mro__]
        return next(name for name in (*used, *_LIBRARIES) if name in _LIBRARIES and find_spec(name))
    if chosen not in _LIBRARIES or not find_spec(chosen):
        raise Misuse(f"library: {chosen!r} is not an installed one of {', '.join(_LIBRARIES)}")
    return chosen


def to_frame(columns: Sequence[str], rows: Iterable[Sequence[Any]], library: Library) -> Frame:
    """A command's table with types in the place of its text: numbers, booleans, dates and times."""
    cells = list(zip(*rows, strict=True)) or [()] * len(columns)
    table = pa.table([_array(name, values) for name, values in zip(columns, cells, strict=True)], names=list(columns))
    if library != "pandas":
        return nw.from_arrow(table, backend=library).to_native()
    nested = {field.name: list(cells[at]) for at, field in enumerate(table.schema) if pa.types.is_nested(field.type)}
    return table.to_pandas(date_as_object=False).assign(**nested)


def _array(name: str, values: Sequence[Any]) -> pa.Array:
    array = pa.array(values, from_pandas=True)
    if pa.types.is_null(array.type):
        array = array.cast(_TYPES_WHEN_EMPTY.get(name, pa.string()))
    if name in ("complete", "unfinished"):
        return array.cast(pa.bool_())
    return array.cast(pa.timestamp("us", "UTC")) if name == "issued" else array
