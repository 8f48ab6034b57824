"""`weekcast.score`."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Unpack

from weekcast.frames.arguments import LOG, Day, TableFlags, checked, command_errors, day_text, table_options
from weekcast.frames.conversion import Frame, Library, Source, as_table, library_for, to_frame
from weekcast.frames.drawing import Chart, Drawn
from weekcast.operations.hubs.scoring import ScoreRequest, score_files
from weekcast.studies.scoreboard import FORECAST_COLUMNS, STANDING_COLUMNS, Scoreboard
from weekcast.web.notebook import score_charts


class Scores(Drawn):
    """The result of `score`. Jupyter shows the ranking, and the best models by horizon."""

    def __init__(self, board: Scoreboard, library: Library) -> None:
        self._board, self._library = board, library
        self.chart = Chart(lambda: score_charts(board))

    @cached_property
    def ranking(self) -> Frame:
        """The models overall, by horizon and by region, in the columns of `--out`."""
        return to_frame(STANDING_COLUMNS, self._board.standing_rows(), self._library)

    @cached_property
    def each(self) -> Frame:
        """Every forecast's scores, in the columns of `--each`."""
        return to_frame(FORECAST_COLUMNS, self._board.forecast_rows(), self._library)

    def __repr__(self) -> str:
        return self._board.heading()


@command_errors()
def score(
    forecasts: Source | Sequence[Source] | Mapping[str, Frame],
    official: Source,
    *,
    hub_target: str | None = None,
    baseline: str | None = None,
    horizons: Sequence[int] = (),
    without: str | Sequence[str] = (),
    first: Day = None,
    last: Day = None,
    library: Library | None = None,
    **flags: Unpack[TableFlags],
) -> Scores:
    """Rank hubverse forecasts against the final figures, as `weekcast score` does.

    Args:
        forecasts: Files, folders or a hub; frames that have a `model_id` column; or a frame for each model's name.
        official: The figures. `flags` say how to read them.
        hub_target, baseline, horizons, without: As the command's flags.
        first, last: The first and last round to score.

    >>> import pandas as pd, weekcast
    >>> task = {"reference_date": "2025-01-11", "location": "US", "horizon": 0, "output_type": "quantile"}
    >>> ours = pd.DataFrame(task | {"output_type_id": [0.25, 0.5, 0.75], "value": [90, 100, 110]})
    >>> final = pd.DataFrame({"date": ["2025-01-11"], "location": "US", "value": 104})
    >>> scores = weekcast.score({"ours": ours, "theirs": ours.assign(value=[40, 50, 60])}, final)
    >>> scores.ranking.query("by == 'all'")[["model", "wis"]].round(1).values.tolist()
    [['ours', 4.7], ['theirs', 50.7]]
    """
    if isinstance(forecasts, Mapping):
        named = list(forecasts.items())
    else:
        named = [("forecasts", one) for one in (forecasts if isinstance(forecasts, list | tuple) else [forecasts])]
    library = library_for(library, *(one for _, one in named), official)
    request = ScoreRequest(
        [as_table(one, name) for name, one in named],
        as_table(official, "official"),
        table_options(flags),
        hub_target,
        baseline,
        checked(list(horizons), list[int], "horizons"),
        [without] if isinstance(without, str) else without,
        day_text(first),
        day_text(last),
    )
    board, problems = score_files(request, LOG)
    for problem in problems:
        LOG.say(f"Not in the ranking: {problem}")
    return Scores(board, library)
