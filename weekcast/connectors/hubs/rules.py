"""A hub's rules, from the `hub-config` folder of a local copy.

This reads versions 2 to 6 of the hubverse's `tasks.json`. All values are held as the text that a CSV file has for them.
"""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from weekcast.connectors.files import read_text
from weekcast.connectors.tables import read_table
from weekcast.connectors.tables.formats.columns import cell_text
from weekcast.schemas.errors import WeekcastError, validation_problem

T = TypeVar("T")

NOT_APPLICABLE = "NA"
CONFIG = "hub-config"
LOCATIONS = Path("auxiliary-data", "locations.csv")


class Allowed(Struct, dict=True):
    """The values of one column."""

    required: list[str | int | float | None] | None = None
    optional: list[str | int | float | None] | None = None

    @cached_property
    def needed(self) -> list[str]:
        return [text for text in map(cell_text, self.required or ()) if text not in ("", NOT_APPLICABLE)]

    @cached_property
    def texts(self) -> dict[str, None]:
        """In the hub's order. A column with no values does not apply."""
        optional = [text or NOT_APPLICABLE for text in map(cell_text, self.optional or ())]
        return dict.fromkeys(self.needed + optional or [NOT_APPLICABLE])


class ValueRule(Struct):
    type: str = "double"
    minimum: float = float("-inf")
    maximum: float = float("inf")


class _Samples(Struct):
    is_required: bool = False


class OutputType(Struct):
    value: ValueRule
    output_type_id: Allowed = msgspec.field(default_factory=Allowed)
    is_required: bool | None = None
    output_type_id_params: _Samples = msgspec.field(default_factory=_Samples)

    @property
    def is_needed(self) -> bool:
        """Before version 4, the ids or the samples' parameters said this."""
        if self.is_required is None:
            return bool(self.output_type_id.required) or self.output_type_id_params.is_required
        return self.is_required


class _TargetMetadata(Struct):
    target_id: str
    time_unit: str | None = None


class ModelTask(Struct):
    """Targets that have the same columns and output types."""

    task_ids: dict[str, Allowed]
    output_type: dict[str, OutputType]
    target_metadata: list[_TargetMetadata] = []

    @property
    def targets(self) -> list[str]:
        named = self.task_ids.get("target")
        return list(named.texts) if named else [one.target_id for one in self.target_metadata]

    @property
    def is_weekly(self) -> bool:
        """It takes quantiles for single weeks."""
        has_horizons = NOT_APPLICABLE not in self.task_ids.get("horizon", Allowed()).texts
        in_weeks = all(one.time_unit in (None, "week") for one in self.target_metadata)
        return has_horizons and in_weeks and "quantile" in self.output_type


class _Due(Struct):
    end: int | date
    """Days after the round's date, or a date."""


class _Rounds(Struct):
    round_id: str
    model_tasks: list[ModelTask]
    submissions_due: _Due
    file_format: list[str] = []


class _Tasks(Struct):
    rounds: list[_Rounds]


class _Admin(Struct):
    file_format: tuple[str, ...] = ("csv",)
    model_output_dir: str = "model-output"


@dataclass(frozen=True)
class Round:
    """What one file of a submission may hold."""

    day: date
    """The round's id, such as its reference date."""
    column: str
    """The column that holds it."""
    due: date
    tasks: list[ModelTask]

    @cached_property
    def task_columns(self) -> list[str]:
        return list(dict.fromkeys(name for task in self.tasks for name in task.task_ids))

    def task_of(self, target: str) -> ModelTask | None:
        return next((task for task in self.tasks if target in task.targets), None)


@dataclass(frozen=True)
class Hub:
    folder: Path
    rounds: dict[date, Round]
    """In order of date."""
    output_folder: str

    @cached_property
    def populations(self) -> dict[str, float]:
        """By location. Empty if the hub lists none."""
        if not (path := self.folder / LOCATIONS).is_file():
            return {}
        table = read_table(path)
        if (location := table.find("location")) is None or (population := table.find("population")) is None:
            return {}
        found = zip(table.texts(location), table.numbers(population).tolist(), strict=True)
        return {name: size for name, size in found if size > 0}


def is_hub(folder: Path) -> bool:
    return (folder / CONFIG / "tasks.json").is_file()


def read_hub(folder: Path) -> Hub:
    if not is_hub(folder):
        raise WeekcastError(f"{folder} is no copy of a hub: it has no {CONFIG}/tasks.json")
    path, admin_path = folder / CONFIG / "tasks.json", folder / CONFIG / "admin.json"
    admin = read_json(admin_path, _Admin) if admin_path.is_file() else _Admin()
    if not (folder / admin.model_output_dir).resolve().is_relative_to(folder.resolve()):
        raise WeekcastError(f"{admin_path}: its `model_output_dir` lies outside the hub")
    rounds: dict[date, Round] = {}
    for group in read_json(path, _Tasks).rounds:
        if "csv" not in (group.file_format or admin.file_format):
            raise WeekcastError(f"{folder}: the hub takes no CSV files, which are all that weekcast writes")
        try:
            rounds |= {one.day: one for one in _rounds(group)}
        except (ValueError, OverflowError):
            raise WeekcastError(f"{path}: its rounds must be dates in a column, such as `reference_date`") from None
    if not rounds:
        raise WeekcastError(f"{path}: it has no rounds")
    return Hub(folder, dict(sorted(rounds.items())), admin.model_output_dir)


def read_json(path: Path, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(read_text(path), type=kind)
    except (msgspec.DecodeError, RecursionError) as error:
        raise WeekcastError(f"{path}: {validation_problem(error)}") from None


def _rounds(group: _Rounds) -> list[Round]:
    by_day: dict[date, list[ModelTask]] = {}
    for task in group.model_tasks:
        for text in task.task_ids.get(group.round_id, Allowed()).texts:
            by_day.setdefault(date.fromisoformat(text), []).append(task)
    end = group.submissions_due.end
    return [
        Round(day, group.round_id, end if isinstance(end, date) else day + timedelta(days=end), tasks)
        for day, tasks in by_day.items()
    ]
