"""`weekcast.nowcast` and `weekcast.outbreaks`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Unpack

from msgspec import structs

from weekcast.connectors.tables import Table
from weekcast.engine.board.board import Board
from weekcast.engine.queries.tables import LISTINGS, Selection
from weekcast.frames.arguments import (
    LOG,
    CalendarName,
    Config,
    Day,
    TableFlags,
    checked,
    command_errors,
    day_text,
    settings_from,
    table_options,
    with_changes,
)
from weekcast.frames.conversion import Frame, Library, Source, as_path, as_table, library_for, to_frame
from weekcast.frames.deployments import exported
from weekcast.frames.drawing import with_chart
from weekcast.frames.texts import event_input
from weekcast.operations.calendars import in_files_calendar
from weekcast.operations.in_memory import InMemory
from weekcast.operations.one_off import Tables, count_tables, estimate, with_delay
from weekcast.operations.series import SeriesRequest
from weekcast.schemas.errors import Misuse
from weekcast.schemas.settings import Settings
from weekcast.schemas.settings.alerts import Method
from weekcast.schemas.settings.targets import Delay
from weekcast.web.notebook import outbreak_charts


@command_errors()
def nowcast(
    official: Source,
    signals: Source | None = None,
    *,
    delay: int | None = None,
    calendar: CalendarName = None,
    as_of: Day = None,
    stratum: str | None = None,
    config: Config = None,
    library: Library | None = None,
    **flags: Unpack[TableFlags],
) -> Frame:
    """Estimate every series in `official`, up to four weeks ahead. The columns are those of `weekcast export nowcasts`.

    Horizon 0 is the signals' last week. Without signals, it is the week in which the newest figure came out.

    Args:
        official: The official figures: a pandas or Polars frame, or a file, laid out like any table that commands read.
        signals: Weekly signals, such as searches or pageviews.
        delay: When week W ends, figures up to W minus this are known: 2 by default. An `issued` column overrides it.
        calendar: `iso` by default, or `mmwr` if the table's own dates or publisher say so.
        as_of: Use only what was known at the end of this day or week.
        stratum: Only this part of the population, or `all` for the whole.
        config: A settings file.
        library: What kind of frame to return. By default, the kind that was given.
        flags: How to read `official`, such as `target`, `region`, `where` or `map`.

    >>> import pandas as pd, weekcast
    >>> flu = pd.DataFrame({"week": [f"2024-W{n:02}" for n in range(1, 31)], "value": range(100, 130)})
    >>> now = weekcast.nowcast(flu, delay=1)
    >>> now[now.horizon >= 0].week.tolist()
    ['2024-W31', '2024-W32', '2024-W33', '2024-W34', '2024-W35']
    """
    library = library_for(library, official, signals)
    settings, chosen = settings_from(config, calendar)
    settings = with_delay(settings, checked(delay, Delay | None, "delay"))
    request = SeriesRequest(as_of=day_text(as_of), config=as_path(config) if config else None, stratum=stratum)
    tables = _tables(as_table(official, "official"), signals, flags)

    def board_in(settings: Settings) -> Board:
        engine = InMemory(settings)
        weeks = [count_tables(engine, settings, tables, may_be_mmwr=not chosen)]
        if (moment := request.moment(settings.calendar)) is not None:
            weeks.append(settings.calendar.week_of(moment) - 1)
        return engine.board(max((week for week in weeks if week is not None), default=None))

    board = in_files_calendar(board_in, settings, chosen, (), LOG)
    estimate(board)
    return exported(board, "nowcasts", request, library)


@command_errors()
def outbreaks(
    official: Source | None = None,
    signals: Source | None = None,
    *,
    posts: Source | None = None,
    method: Method | None = None,
    alpha: float | None = None,
    calendar: CalendarName = None,
    config: Config = None,
    library: Library | None = None,
    **flags: Unpack[TableFlags],
) -> Frame:
    """The episodes in which a series was far above what its past lets one expect, as in `weekcast export alerts`.

    Args:
        official, signals: Weekly tables, as for `nowcast`. `flags` say how to read the first that is given.
        posts: Posts or articles, as for `counts`.
        method, alpha: The settings of those names under `[alerts]`.

    >>> import pandas as pd, weekcast
    >>> cases = [10, 12, 9, 11] * 10 + [60]
    >>> table = pd.DataFrame({"week": [f"2024-W{n:02}" for n in range(1, 42)], "value": cases})
    >>> weekcast.outbreaks(table, target="salmonella", region="DE")[["region", "week", "signals"]].values.tolist()
    [['DE', '2024-W41', 'salmonella']]
    """
    if official is None and signals is None and posts is None:
        raise Misuse("give official figures, signals or posts")
    library = library_for(library, official, signals, posts)
    settings, chosen = settings_from(config, calendar)
    settings = structs.replace(settings, alerts=with_changes(settings.alerts, method=method, alpha=alpha))
    tables = _tables(None if official is None else as_table(official, "official"), signals, flags)

    def board_in(settings: Settings) -> Board:
        engine = InMemory(settings)
        count_tables(engine, settings, tables, may_be_mmwr=not chosen)
        if posts is not None:
            engine.read(source := event_input(posts))
            source.finish()
        return engine.board(engine.last_week)

    board = in_files_calendar(board_in, settings, chosen, (), LOG)
    if board.closing.closed is not None:
        board.alerts.update(board.closing.closed)
    columns, rows, _ = LISTINGS["alerts"](board, Selection(kind="outbreak"))
    return with_chart(to_frame(columns, rows, library), lambda: outbreak_charts(board))


def _tables(official: Path | Table | None, signals: Source | None, flags: Mapping[str, object]) -> Tables:
    return Tables(official, None if signals is None else as_table(signals, "signals"), table_options(flags))
