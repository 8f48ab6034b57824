"""One round's file: its forecasts, the checks that a hub makes of them, and its text.

The checks are those that `tasks.json` implies, and FluSight's own. The time of submission is not checked.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from itertools import product
from pathlib import Path
from typing import NamedTuple

from weekcast.connectors.hubs import flusight
from weekcast.connectors.hubs.rules import NOT_APPLICABLE, Hub, ModelTask, OutputType, Round
from weekcast.connectors.hubs.schedule import schedule_of
from weekcast.connectors.tables.formats.columns import cell_text
from weekcast.schemas.csv_text import csv_text
from weekcast.schemas.errors import WeekcastError

_OUTPUT_COLUMNS = ("output_type", "output_type_id", "value")
_MODEL_ID = re.compile(r"[\w+]+-[\w+]+", re.ASCII)
_SUM_TOLERANCE = 1e-8
_MOST_SHOWN = 5


class Forecast(NamedTuple):
    """The rows of one task and output type."""

    task: Mapping[str, str]
    """By column. One that does not apply is left out."""
    output_type: str
    values: Mapping[str, float]
    """By `output_type_id`. Quantiles are in order of level."""


def submission_path(model_id: str, day: date, output_folder: str = "model-output") -> Path:
    """Where in a hub the file belongs.

    >>> submission_path("team-model", date(2015, 2, 14)).as_posix()
    'model-output/team-model/2015-02-14-team-model.csv'
    """
    return Path(output_folder, checked_model_id(model_id), f"{day}-{model_id}.csv")


def checked_model_id(model_id: str) -> str:
    if not _MODEL_ID.fullmatch(model_id):
        raise WeekcastError(f"the model id {model_id!r} is not TEAM-MODEL, each made of letters, digits or _")
    return model_id


def submission_text(columns: Sequence[str], forecasts: Sequence[Forecast]) -> str:
    """CSV with these task columns."""
    lines = [csv_text([*columns, *_OUTPUT_COLUMNS], ())]
    for task, output_type, values in forecasts:
        start = csv_text([*(task.get(name, NOT_APPLICABLE) for name in columns), output_type], ())[:-1]
        lines += [f"{start},{name},{cell_text(value)}\n" for name, value in values.items()]
    return "".join(lines)


def check_submission(hub: Hub, one: Round, forecasts: Sequence[Forecast]) -> None:
    """Raise `WeekcastError` with the rules that the forecasts break, if they break any."""
    if found := list(dict.fromkeys(_problems(hub, one, forecasts))):
        more = [f"and {len(found) - _MOST_SHOWN:,} more"] * (len(found) > _MOST_SHOWN)
        raise WeekcastError("\n".join([f"the hub would refuse the file of {one.day}:", *found[:_MOST_SHOWN], *more]))


def _problems(hub: Hub, one: Round, forecasts: Sequence[Forecast]) -> Iterator[str]:
    if not forecasts:
        yield "it has no rows"
    schedule, accepted = schedule_of(one), defaultdict(list)
    for forecast in forecasts:
        task = forecast.task
        rules = min(one.tasks, key=lambda rules: len(_foreign(rules, forecast)))
        if foreign := _foreign(rules, forecast):
            yield f"it does not take {' with '.join(foreign)}"
            continue
        accepted[id(rules)].append(forecast)
        problems = [*_value_problems(rules.output_type[forecast.output_type], forecast)]
        problems += flusight.problems(task, forecast.values, hub.populations)
        if task[one.column] != str(one.day):
            problems.append(f"its `{one.column}` is not the round's")
        day, horizon = task.get("target_end_date"), task.get("horizon")
        if day and horizon and day != str(schedule.last_day(int(horizon))):
            problems.append("its `target_end_date` does not follow from its horizon")
        yield from (f"{_named(task)}: {problem}" for problem in problems)
    for (task_items, _), uses in Counter((tuple(f.task.items()), f.output_type) for f in forecasts).items():
        if uses > 1:
            yield f"{_named(dict(task_items))}: it is there twice"
    for rules in one.tasks:
        yield from _missing(rules, accepted[id(rules)])


def _foreign(rules: ModelTask, forecast: Forecast) -> list[str]:
    """What these rules do not allow."""
    given = dict.fromkeys(rules.task_ids, NOT_APPLICABLE) | dict(forecast.task)
    found = [
        f"{name} `{text}`"
        for name, text in given.items()
        if name not in rules.task_ids or text not in rules.task_ids[name].texts
    ]
    if forecast.output_type not in rules.output_type:
        found.append(f"output type `{forecast.output_type}` for `{given.get('target', 'its target')}`")
    return found


def _value_problems(rule: OutputType, forecast: Forecast) -> Iterator[str]:
    ids, values = rule.output_type_id, list(forecast.values.values())
    if unknown := forecast.values.keys() - ids.texts.keys():
        yield f"the hub has no {forecast.output_type} `{min(unknown)}`"
    if absent := [name for name in ids.needed if name not in forecast.values]:
        yield f"{forecast.output_type} `{absent[0]}` is required"
    if not all(map(math.isfinite, values)):
        yield "a value is not a number"
    elif min(values) < rule.value.minimum or max(values) > rule.value.maximum:
        yield f"its values must lie from {rule.value.minimum:g} to {rule.value.maximum:g}"
    elif rule.value.type == "integer" and any(value % 1 for value in values):
        yield "its values must be whole numbers"
    if forecast.output_type == "quantile":
        if values != sorted(values):
            yield "its quantiles fall as their levels rise"
    elif forecast.output_type == "pmf" and abs(sum(values) - 1) > _SUM_TOLERANCE:
        yield "its probabilities do not add up to 1"


def _missing(rules: ModelTask, forecasts: list[Forecast]) -> Iterator[str]:
    """Whatever is given must be given with all the required values of each column, and each required output type.

    Tasks are required outright only where every column but the round's has required values.
    """
    required = {name: allowed.needed for name, allowed in rules.task_ids.items() if allowed.needed}
    kinds = [kind for kind, rule in rules.output_type.items() if rule.is_needed]
    free = [name for name in rules.task_ids if name not in required and name != "target_end_date"]
    there = {(kind, *(task.get(name) for name in (*free, *required))) for task, kind, _ in forecasts}
    starts = {row[1 : len(free) + 1] for row in there}
    if not forecasts and kinds and sum(NOT_APPLICABLE not in rules.task_ids[name].texts for name in free) <= 1:
        yield f"it requires `{'`, `'.join(rules.targets)}`"
    for kind, start, rest in product(kinds, sorted(starts, key=str), product(*required.values())):
        if (kind, *start, *rest) not in there:
            task = dict(zip((*free, *required), (*start, *rest), strict=True))
            yield f"{_named(task)}: its {kind} is required"


def _named(task: Mapping[str, str | None]) -> str:
    return ", ".join(f"{name} {task[name]}" for name in ("target", "location", "horizon") if task.get(name))
