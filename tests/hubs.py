"""Small made-up hubs with the rules of FluSight, CDC's COVID-19 hub and RespiCast, and simulated figures for them."""

import csv
import json
import math
from datetime import date, timedelta

from weekcast.schemas.csv_text import csv_text
from weekcast.schemas.outputs import PROBABILITIES
from weekcast.schemas.weeks import Calendar

ADMISSIONS, SHARE, CHANGE = "wk inc flu hosp", "wk inc flu prop ed visits", "wk flu hosp rate change"
PEAK_HEIGHT, PEAK_WEEK = "peak inc flu hosp", "peak week inc flu hosp"
CHANGES = ["large_decrease", "decrease", "stable", "increase", "large_increase"]
POPULATIONS = {"US": 340_000_000, "01": 5_000_000, "72": 3_000_000}
TEAM = """team_name: A test team
model_contributors: [{name: A tester, email: tester@example.org}]
license: CC-BY-4.0
"""
_SCHEMA = {
    "type": "object",
    "properties": {
        "team_name": {"type": "string"},
        "team_abbr": {"type": "string", "maxLength": 16},
        "model_abbr": {"type": "string", "maxLength": 16},
        "model_contributors": {"type": "array", "items": {"properties": {"name": {}, "email": {"format": "email"}}}},
        "license": {"enum": ["CC0-1.0", "CC-BY-4.0"]},
        "methods": {"type": "string", "maxLength": 200},
    },
    "additionalProperties": False,
    "required": ["team_name", "team_abbr", "model_abbr", "model_contributors", "license", "methods"],
}


def days(first, weeks):
    return [str(date.fromisoformat(first) + timedelta(weeks=week)) for week in range(weeks)]


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def _output(kind, ids, required=False, **value):
    return {kind: {"output_type_id": {"required": ids}, "is_required": required, "value": {"minimum": 0, **value}}}


def _write(folder, round_id, due, tasks):
    (folder / "hub-config").mkdir(parents=True)
    group = {"round_id": round_id, "model_tasks": tasks, "submissions_due": {"relative_to": round_id, "end": due}}
    (folder / "hub-config/tasks.json").write_text(json.dumps({"rounds": [group]}))
    (folder / "hub-config/model-metadata-schema.json").write_text(json.dumps(_SCHEMA))
    return folder


def _task(output, **columns):
    return {"task_ids": {name: {"optional": values} for name, values in columns.items()}, "output_type": output}


def flusight(folder):
    """Rounds from 2024-11-23, and a peak season that starts then."""
    season = {"reference_date": days("2024-11-23", 20), "location": list(POPULATIONS)}
    weekly = season | {"horizon": [-1, 0, 1, 2, 3], "target_end_date": days("2024-11-16", 24)}
    season |= {"horizon": None, "target_end_date": None}
    tasks = [
        _task(_output("pmf", CHANGES, maximum=1), target=[CHANGE], **weekly),
        _task(_output("quantile", PROBABILITIES, True), target=[ADMISSIONS], **weekly),
        _task(_output("quantile", PROBABILITIES), target=[PEAK_HEIGHT], **season),
        _task(_output("pmf", days("2024-11-23", 27), maximum=1), target=[PEAK_WEEK], **season),
        _task(_output("quantile", PROBABILITIES, maximum=1), target=[SHARE], **weekly),
    ]
    (_write(folder, "reference_date", -3, tasks) / "auxiliary-data").mkdir()
    (folder / "auxiliary-data/locations.csv").write_text(csv_text(["location", "population"], POPULATIONS.items()))
    return folder


def respicast(folder):
    """Rounds on the Wednesdays from 2024-11-20."""
    columns = {"origin_date": days("2024-11-20", 20), "target_end_date": days("2024-11-03", 26)}
    columns |= {"horizon": [-1, 0, 1, 2, 3, 4], "location": ["BE", "GB-SCT"]}
    tasks = [_task(_output("quantile", PROBABILITIES, True), **columns) for _ in range(2)]
    for task, name in zip(tasks, ("ILI incidence", "ARI incidence"), strict=True):
        task["task_ids"]["target"] = {"required": [name]}
    return _write(folder, "origin_date", 0, tasks)


def simulated(calendar, sizes, last="2025-W10", first="2023-W30"):
    """Rows of region, week and value, with a peak in each January."""
    calendar = Calendar(calendar)
    return [
        (region, week, round(size * (2.2 + 2 * math.cos((week - 2873) / 8.3045)) * (1 + math.sin(week**2 + size) / 20)))
        for week in range(calendar.parse(first), calendar.parse(last) + 1)
        for region, size in sizes.items()
    ]


def forecasts_text(quantiles, levels=PROBABILITIES, target=ADMISSIONS):
    """Hubverse model output from the quantiles of each reference date, location and horizon."""
    header = [
        "reference_date",
        "location",
        "horizon",
        "target",
        "target_end_date",
        "output_type",
        "output_type_id",
        "value",
    ]
    lines = (
        (day, place, horizon, target, date.fromisoformat(day) + timedelta(weeks=horizon), "quantile", level, value)
        for (day, place, horizon), values in quantiles.items()
        for level, value in zip(levels, values, strict=True)
    )
    return csv_text(header, lines)
