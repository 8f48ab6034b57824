"""Estimates as hubverse model output, with the task ids of CDC's FluSight hub (its rules of 2025-26).

A round's reference date is the last day of the running week. So the hub's horizons -1 to 3 are weekcast's 0 to 4.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

from weekcast.connectors.tables.regions import FIPS
from weekcast.models.contract import Estimate
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.outputs import PROBABILITIES
from weekcast.schemas.series import Series
from weekcast.schemas.weeks import Calendar

COLUMNS = (
    "reference_date", "location", "horizon", "target", "target_end_date", "output_type", "output_type_id", "value",
)  # fmt: skip

_LOCATIONS = {region: number for number, region in FIPS.items()}
_FLUSIGHT_REGIONS = {"US", *_LOCATIONS} - {"US-AS", "US-GU", "US-MP", "US-VI"}
_COUNT_TARGET, _SHARE_TARGET = _FLUSIGHT_TARGETS = "wk inc flu hosp", "wk inc flu prop ed visits"
_MODEL_ID = re.compile(r"\w{1,14}-\w{1,14}", re.ASCII)

Estimates = Sequence[tuple[Series, Estimate]]


def foreign_regions(estimates: Estimates, hub_target: str | None) -> set[str]:
    """The regions for which FluSight would refuse a whole file of one of its own targets."""
    theirs = {region for (target, region, _), _ in estimates if (hub_target or target) in _FLUSIGHT_TARGETS}
    return theirs - _FLUSIGHT_REGIONS


def hub_rows(calendar: Calendar, estimates: Estimates, hub_target: str | None) -> Iterator[tuple[object, ...]]:
    """Rows of `COLUMNS`. `hub_target` takes the place of the one target's own name."""
    if hub_target and len({target for (target, *_), _ in estimates}) > 1:
        raise WeekcastError("--hub-target names one target, and there are several: choose one with --target")
    for (target, region, _), one in estimates:
        if one.horizon >= 0:
            name, location = hub_target or target, _LOCATIONS.get(region, region)
            if name in _FLUSIGHT_TARGETS and calendar is not Calendar.MMWR:
                raise WeekcastError(f"{name!r} is counted in MMWR weeks, and this deployment has ISO weeks")
            task = (reference_date(calendar, one), location, one.horizon - 1, name, calendar.last_day(one.week))
            for probability, value in zip(PROBABILITIES, _values(name, one), strict=True):
                yield *task, "quantile", probability, value


def reference_date(calendar: Calendar, estimate: Estimate) -> date:
    return calendar.last_day(estimate.week - estimate.horizon + 1)


def hub_path(hub: Path, model_id: str, reference: date) -> Path:
    """Where a hub expects the file.

    >>> hub_path(Path("hub"), "team-model", date(2015, 2, 14)).as_posix()
    'hub/model-output/team-model/2015-02-14-team-model.csv'
    """
    if not _MODEL_ID.fullmatch(model_id):
        raise WeekcastError(f"the model id {model_id!r} is not TEAM-MODEL, each of up to 14 letters, digits or _")
    return hub / "model-output" / model_id / f"{reference}-{model_id}.csv"


def _values(target: str, estimate: Estimate) -> Sequence[float]:
    if target == _COUNT_TARGET:
        return [round(value) for value in estimate.quantiles]
    if target == _SHARE_TARGET:
        if estimate.estimate > 1:
            raise WeekcastError(f"{target!r} is a share from 0 to 1, and the estimate is {estimate.estimate:g}")
        return [min(value, 1.0) for value in estimate.quantiles]
    return estimate.quantiles
