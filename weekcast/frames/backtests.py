"""`weekcast.backtest`."""

import os
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, Literal, Unpack

from weekcast.engine.backtest import Backtest, JointBacktest, Model
from weekcast.engine.backtest.tables import estimate_table, findings, heading
from weekcast.frames.arguments import (
    LOG,
    CalendarName,
    Config,
    TableFlags,
    checked,
    command_errors,
    settings_from,
    table_options,
)
from weekcast.frames.conversion import Frame, Library, Source, as_path, as_table, library_for, to_frame
from weekcast.frames.drawing import Chart, Drawn
from weekcast.operations.backtest import BacktestRequest, run_backtest
from weekcast.operations.calendars import in_files_calendar
from weekcast.schemas.settings.targets import Delay
from weekcast.web.notebook import backtest_charts

Protocol = Literal["causal", "leave-season-out"]

_SCORES = ("weeks", "rmse", "mae", "pearson", "spearman", "wis", "coverage_50", "coverage_90", "peak_error")


class BacktestResult(Drawn):
    """The result of `backtest`. Jupyter draws the nowcasts against the final figures."""

    def __init__(self, result: Backtest | JointBacktest, library: Library) -> None:
        self._result, self._library = result, library
        self.chart = Chart(lambda: backtest_charts(result))

    @cached_property
    def estimates(self) -> Frame:
        """Every estimate with its quantiles, in the columns of `weekcast backtest --out`."""
        return to_frame(*estimate_table(self._result), self._library)

    @cached_property
    def scores(self) -> Frame:
        """Each series' scores, for the model and its baselines: over `all` weeks, by `season` and by `horizon`."""
        columns = ("region", "stratum", "by", "group", "estimates", *_SCORES)
        return to_frame(columns, self._score_rows(), self._library)

    def __repr__(self) -> str:
        return "\n".join([heading(self._result), *findings(self._result)])

    def _score_rows(self) -> Iterator[tuple[Any, ...]]:
        for one in [self._result] if isinstance(self._result, Backtest) else self._result.results.values():
            _, *whose = one.history.target.series
            tables: dict[str, Any] = {"all": {"all": one.scores}, "season": one.seasons, "horizon": one.horizons}
            for by, groups in tables.items():
                for group, named in groups.items():
                    for name, scores in named.items():
                        yield *whose, by, str(group), name, *(getattr(scores, field) for field in _SCORES)


@command_errors()
def backtest(
    official: Source,
    signals: Source | None = None,
    *,
    delay: int | None = None,
    calendar: CalendarName = None,
    horizons: bool = False,
    score_from: str | None = None,
    score_until: str | None = None,
    train_from: str | None = None,
    train_until: str | None = None,
    protocol: Protocol = "causal",
    model: str | Model = None,
    parameters: Mapping[str, Any] | None = None,
    only: str | os.PathLike[str] | None = None,
    config: Config = None,
    library: Library | None = None,
    **flags: Unpack[TableFlags],
) -> BacktestResult:
    """Replay history week by week, on what was known then, and score it, as `weekcast backtest` does.

    Args:
        official, signals, delay, calendar, config, library, flags: As for `nowcast`.
        horizons: Also estimate the unpublished weeks before each week, and the four after.
        score_from, score_until, train_from, train_until: Weeks, such as `2024-W03`.
        protocol: Train on what was known at the time, or on every other season.
        model: A model's name, or any River regressor or pipeline.
        parameters: Those of a named model.
        only: A file of signal names. No others are used.

    >>> import pandas as pd, weekcast
    >>> flu = pd.DataFrame({"week": [f"2024-W{n:02}" for n in range(1, 31)], "value": range(100, 130)})
    >>> result = weekcast.backtest(flu, delay=1, score_from="2024-W20")
    >>> result.estimates.columns[:4].tolist()
    ['week', 'horizon', 'estimate', 'q0.01']
    >>> result.scores.query("by == 'all' and estimates == 'persistence'").mae.item()
    1.0
    """
    library = library_for(library, official, signals)
    settings, chosen = settings_from(config, calendar)
    name, own = (model, None) if isinstance(model, str) else (None, model)
    request = BacktestRequest(
        as_table(official, "official"),
        None if signals is None else as_table(signals, "signals"),
        table_options(flags),
        delay=checked(delay, Delay | None, "delay"),
        model=name,
        parameters=parameters or {},
        only=as_path(only) if only else None,
        leave_season_out=checked(protocol, Protocol, "protocol") != "causal",
        train_from=checked(train_from, str | None, "train_from"),
        train_until=checked(train_until, str | None, "train_until"),
        score_from=checked(score_from, str | None, "score_from"),
        score_until=checked(score_until, str | None, "score_until"),
        horizons=horizons,
        may_be_mmwr=not chosen,
    )
    result = in_files_calendar(lambda fixed: run_backtest(fixed, request, LOG, own), settings, chosen, (), LOG)
    return BacktestResult(result, library)
