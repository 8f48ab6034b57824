"""`weekcast.export`."""

import os
from concurrent.futures import ThreadPoolExecutor
from typing import Literal

from msgspec import structs

from weekcast.engine.board.board import Board
from weekcast.frames.arguments import LOG, Config, Day, checked, command_errors, day_text, settings_from, with_changes
from weekcast.frames.conversion import Frame, Library, as_path, library_for, to_frame
from weekcast.frames.drawing import with_chart
from weekcast.operations.deployment import deployment_of
from weekcast.operations.export import export_table
from weekcast.operations.series import SeriesRequest
from weekcast.web.notebook import count_chart, nowcast_charts

TableName = Literal["nowcasts", "track", "official", "alerts", "counts"]


@command_errors()
def export(
    table: TableName = "nowcasts",
    *,
    state: str | os.PathLike[str] | None = None,
    config: Config = None,
    broker: str | None = None,
    prefix: str | None = None,
    target: str | None = None,
    region: str | None = None,
    stratum: str | None = None,
    as_of: Day = None,
    library: Library | None = None,
) -> Frame:
    """One of a deployment's tables, as `weekcast export` writes it. The deployment may be running.

    Args:
        table: The current `nowcasts`, their `track` record, the `official` figures, `alerts` or `counts`.
        state: The folder of `weekcast run`. By default it is the `state` in `config`, or else Kafka is read.
        broker, prefix: Where the deployment is on Kafka.
        target, region, stratum, as_of: As the command's flags.
        library: What kind of frame to return. By default pandas, or else Polars, or else Arrow.

    >>> import tempfile, pathlib, weekcast
    >>> from weekcast.client import Settings
    >>> from weekcast.streams.embedded.session import run_events
    >>> figure = {"type": "official", "target": "flu", "region": "IT", "week": "2024-W03", "value": 7}
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = run_events(Settings(), pathlib.Path(folder), [[figure]])
    ...     weekcast.export("official", state=folder)[["week", "value"]].values.tolist()
    [['2024-W03', 7.0]]
    """
    library, (settings, _) = library_for(library), settings_from(config)
    folder = as_path(state) if state else None if broker or prefix else settings.state
    kafka = with_changes(settings.kafka, brokers=broker, prefix=prefix)
    deployment = deployment_of(structs.replace(settings, state=folder, kafka=kafka))
    request = SeriesRequest(target, region, day_text(as_of), as_path(config) if config else None, stratum)
    name: str = checked(table, TableName, "table")
    # Reading from Kafka runs an event loop, which a thread that has one already, as Jupyter's does, cannot.
    with ThreadPoolExecutor(1) as thread:
        board = thread.submit(deployment.board).result()
    return exported(board, name, request, library)


def exported(board: Board, table: str, request: SeriesRequest, library: Library) -> Frame:
    columns, rows, _ = export_table(board, table, request, LOG)
    listed = list(rows)
    frame = to_frame(columns, listed, library)
    if table == "counts":
        return with_chart(frame, lambda: count_chart(board.settings.calendar, columns, listed))
    if table in ("nowcasts", "track"):
        moment = request.moment(board.settings.calendar)
        return with_chart(frame, lambda: nowcast_charts(board, columns, listed, moment))
    return frame
