"""Many models' scores as tables, for the terminal, a file and the page alike."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np

from weekcast.models.contract import Floats
from weekcast.schemas.strata import shown_signal, with_stratum
from weekcast.schemas.weeks import Calendar
from weekcast.schemas.wording import amount, counted, table_cell
from weekcast.studies.ranking import COVERED, SCORES, Codes, Ranked, standings

Task = tuple[str, str, date, int, int]
"""A region, a stratum, a round, the hub's horizon, and the week that is forecast."""

GROUPINGS: dict[str, Callable[[Task], Any]] = {
    "all": lambda task: "all",
    "horizon": lambda task: task[3],
    "region": lambda task: shown_signal(with_stratum(task[0], task[1])),
}
STANDING_COLUMNS = ("by", "group", "rank", "model", "forecasts", "relative_wis", "relative_log_wis", *SCORES)
FORECAST_COLUMNS = ("model", "region", "stratum", "round", "horizon", "week", "figure", *SCORES)
SHOWN_HEADER = (
    *("rank", "model", "forecasts", "relative WIS", "in logs", "WIS", "spread", "too high", "too low", "log WIS"),
    *(f"in {percent}%" for percent in COVERED),
)


@dataclass(frozen=True)
class Scoreboard:
    """The scores of every forecast of one target. The arrays have a row for each forecast."""

    target: str
    calendar: Calendar
    models: list[str]
    tasks: list[Task]
    model_codes: Codes
    task_codes: Codes
    figures: Floats
    scores: Floats
    """A column for each of `SCORES`."""
    log_offset: float
    baseline: str | None

    @cached_property
    def standings(self) -> dict[str, dict[Any, list[Ranked]]]:
        """For each of `GROUPINGS` and each of its groups, the models from best to worst."""
        return {name: self._standings(group_of) for name, group_of in GROUPINGS.items()}

    @property
    def overall(self) -> list[Ranked]:
        return self.standings["all"]["all"]

    def heading(self) -> str:
        rounds = sorted({task[2] for task in self.tasks})
        field = self.baseline or "the whole field"
        return (
            f"{self.target or 'Forecasts'}: {counted(len(self.models), 'model')}, {counted(len(self.tasks), 'task')}, "
            f"{counted(len(rounds), 'round')} from {rounds[0]} to {rounds[-1]}. Relative WIS is 1 for {field}, and "
            f"lower is better. Logs are of the value plus {self.log_offset:g}."
        )

    def standing_rows(self) -> Iterator[tuple[Any, ...]]:
        """Rows of `STANDING_COLUMNS`."""
        for name, groups in self.standings.items():
            for group, ranked in groups.items():
                for rank, (model, *numbers, means) in enumerate(ranked, 1):
                    yield name, str(group), rank, self.models[model], *numbers, *means

    def forecast_rows(self) -> Iterator[tuple[Any, ...]]:
        """Rows of `FORECAST_COLUMNS`."""
        tasks = [(*task[:4], self.calendar.label(task[4])) for task in self.tasks]
        numbers = np.column_stack([self.figures, self.scores]).tolist()
        for model, task, row in zip(self.model_codes.tolist(), self.task_codes.tolist(), numbers, strict=True):
            yield self.models[model], *tasks[task], *row

    def shown_rows(self, ranked: list[Ranked]) -> list[tuple[str, ...]]:
        """Rows of `SHOWN_HEADER`."""
        return [
            (
                *(str(rank), self.models[one.model], f"{one.forecasts:,}"),
                *(table_cell(skill, ".3f") for skill in (one.relative_wis, one.relative_log_wis)),
                *map(amount, one.means[:5]),
                *(table_cell(share, ".0%") for share in one.means[-len(COVERED) :]),
            )
            for rank, one in enumerate(ranked, 1)
        ]

    def _standings(self, group_of: Callable[[Task], Any]) -> dict[Any, list[Ranked]]:
        of_tasks = list(map(group_of, self.tasks))
        numbers = {group: at for at, group in enumerate(sorted(set(of_tasks)))}
        codes = np.array([numbers[group] for group in of_tasks])[self.task_codes]
        parts = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
        baseline = self.models.index(self.baseline) if self.baseline else None
        return {
            group: standings(self.model_codes[rows], self.task_codes[rows], self.scores[rows], baseline)
            for group, rows in zip(numbers, parts, strict=True)
        }
