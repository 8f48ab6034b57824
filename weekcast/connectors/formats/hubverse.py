"""Estimates as hubverse model output with the task ids of CDC's hubs, for when there is no copy of a hub to ask.

A round's reference date is the last day of the running week. So the hub's horizons -1 to 3 are weekcast's 0 to 4.
"""

import re
from collections.abc import Sequence
from datetime import date

from weekcast.connectors.hubs import flusight
from weekcast.connectors.hubs.locations import location_of
from weekcast.connectors.hubs.quantiles import hub_quantiles
from weekcast.connectors.hubs.submission import Forecast
from weekcast.connectors.tables.regions import FIPS
from weekcast.models.contract import Estimate
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.series import Series
from weekcast.schemas.weeks import Calendar

TASK_COLUMNS = ("reference_date", "location", "horizon", "target", "target_end_date")

_CDC_REGIONS = {"US", *FIPS.values()} - {"US-AS", "US-GU", "US-MP", "US-VI"}
_CDC_TARGET = re.compile(r"wk inc (flu|covid|rsv) (hosp|prop ed visits)")

Estimates = Sequence[tuple[Series, Estimate]]


def foreign_regions(estimates: Estimates, hub_target: str | None) -> set[str]:
    """The regions for which one of CDC's hubs would refuse a whole file of its own targets."""
    theirs = {region for (target, region, _), _ in estimates if _CDC_TARGET.fullmatch(hub_target or target)}
    return theirs - _CDC_REGIONS


def hub_forecasts(calendar: Calendar, estimates: Estimates, hub_target: str | None) -> list[Forecast]:
    """`hub_target` takes the place of the one target's own name."""
    if hub_target and len({target for (target, *_), _ in estimates}) > 1:
        raise WeekcastError("--hub-target names one target, and there are several: choose one with --target")
    forecasts, day = [], round_day(calendar, estimates)
    for (target, region, _), one in estimates:
        name = hub_target or target
        if name.strip().lower() in flusight.OF_ADMISSIONS:
            raise WeekcastError(f"{name!r} does not take the quantiles of each week: `weekcast hub` writes it")
        if (is_cdcs := _CDC_TARGET.fullmatch(name)) and calendar is not Calendar.MMWR:
            raise WeekcastError(f"{name!r} is counted in MMWR weeks, and this deployment has ISO weeks")
        if one.horizon >= 0:
            task = (day, location_of(region), one.horizon - 1, name, calendar.last_day(one.week))
            values = hub_quantiles(name, one.quantiles, is_share=bool(is_cdcs) and "prop" in name)
            forecasts.append(Forecast(dict(zip(TASK_COLUMNS, map(str, task), strict=True)), "quantile", values))
    return forecasts


def round_day(calendar: Calendar, estimates: Estimates) -> date:
    _, one = estimates[0]
    return calendar.last_day(one.week - one.horizon + 1)
