"""Pick among a file's series by what the user typed."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from weekcast.connectors.tables.regions import region_among
from weekcast.connectors.tables.series import OfficialSeries, SignalTable
from weekcast.connectors.tables.table import heading_key, listed
from weekcast.schemas.errors import WeekcastError

Series = TypeVar("Series", OfficialSeries, SignalTable)


def in_region(found: list[Series], source: str, region: str | None) -> list[Series]:
    """The series of a region, given by code or name. If the file names no region, they are all put in this one."""
    if not region:
        return found
    regions = [series.region for series in found]
    code = region_among(region, filter(None, regions))
    if not any(regions):
        return [replace(series, region=code) for series in found]
    return with_name(found, regions, code, f"{source}: it has no region")


def with_name(found: list[Series], names: Sequence[str | None], wanted: str, refusal: str) -> list[Series]:
    kept = [series for series, name in zip(found, names, strict=True) if heading_key(name or "") == heading_key(wanted)]
    if not kept:
        raise WeekcastError(f"{refusal} `{wanted}`, only {listed(sorted(set(filter(None, names))))}")
    return kept
