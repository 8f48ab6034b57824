"""The series that the outlook's prior learns from: public ones, cut off before October 2023, and simulated ones.

docs/data.md credits the publishers. The weeks on which the nowcast benchmark scores a country are left out too.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d
from scipy.signal import lfilter

from weekcast.models.contract import Floats
from weekcast.models.maths.year import YEAR_DAYS
from weekcast.schemas.weeks import Calendar

ISO, MMWR = Calendar.ISO, Calendar.MMWR
END = ISO.parse("2023-W39")
"""The first week left out. It ends on 1 October."""
SIMULATED_SHARE = 14
_SIMULATED_SHAPE = 12, 400


class Source(NamedTuple):
    """One target's figures, by series and week."""

    first_week: int
    figures: Floats
    share: float
    """How often it is drawn."""
    winter: bool = True
    """It is a respiratory disease of the northern winter, so the prior may learn from its calendar."""
    has_background: bool = False
    """It counts symptoms, which many diseases cause, so its waves are flatter than those of one disease."""


def public_sources(data: Path) -> Iterator[Source]:
    for name, share in (("national", 2), ("regions", 8), ("states", 14)):
        table = pd.read_csv(data / f"formats/official/ILINet-{name}.csv", skiprows=1, low_memory=False)
        weeks = (table.YEAR.astype(str) + "-W" + table.WEEK.astype(str)).map(MMWR.parse)
        rates = pd.to_numeric(table["%UNWEIGHTED ILI"], errors="coerce")
        scored = weeks.between(MMWR.parse("2010-W40"), MMWR.parse("2015-W39"))
        yield _source(table.REGION, weeks, rates.where((rates > 0) & ~scored), share, has_background=True)
    for contest, target, share in (
        ("flu-us-2024", "admissions", 5),
        ("flu-us-2024", "ed-visits", 2),
        ("covid-us-2024", "ed-visits", 4),
        ("ili-europe-2024", "ari", 4),
        ("ili-europe-2024", "ili", 14),
    ):
        table = pd.read_csv(data / f"contests/{contest}/official.csv.gz").sort_values("issued", kind="stable")
        table = table[table.target == target]
        weeks = table.week.map((ISO if "europe" in contest else MMWR).parse)
        scored = table.region.isin(["AT", "BE", "DE", "IT", "NL"]) & table.week.between("2015-W40", "2019-W20")
        yield _source(table.region, weeks, table.value.mask(scored), share, "covid" not in contest, target == "ari")
    yield from _published(data / "tables")


def _published(folder: Path) -> Iterator[Source]:
    table = pd.read_parquet(folder / "published-hub-timeseries.parquet").sort_values("as_of", kind="stable")
    table = table[table.target.str.endswith("ed visits")]
    yield _source(table.location, _weeks(MMWR, table.target_end_date), table.observation, 3)
    for _, table in pd.read_csv(folder / "published-rki-grippeweb.tsv.gz", sep="\t").groupby("Erkrankung"):
        weeks = table.Kalenderwoche.map(ISO.parse)
        rates = table.Inzidenz.mask(table.Kalenderwoche.between("2015-W40", "2019-W20"))
        yield _source(table.Region + table.Altersgruppe, weeks, rates, 1, has_background=True)
    table = pd.read_csv(folder / "published-rki-ifsg.tsv.gz", sep="\t")
    yield _source(table.Region + table.Altersgruppe, table.Meldewoche.map(ISO.parse), table.Fallzahl, 3)
    table = pd.read_csv(folder / "published-spf-france.csv.gz")
    for column in (3, 4):
        yield _source(table.iloc[:, 2], _weeks(ISO, table.iloc[:, 0]), table.iloc[:, column], 1)
    table = pd.read_csv(folder / "published-phac.csv.gz").sort_values("issue", kind="stable")
    for virus in ("flu", "rsv", "hmpv", "hcov", "hpiv", "adv", "evrv"):
        cases, winter = table[f"{virus}_positive_tests"].round(), virus in ("flu", "rsv", "hmpv", "hcov")
        yield _source(table.geo_value, _weeks(MMWR, table.time_value), cases, 0.3, winter)
    table = pd.read_csv(folder / "published-infodengue.csv.gz")
    yield _source(table.Localidade_id, _weeks(MMWR, table.data_iniSE), table.casos, 2, winter=False)


def simulated_source(random: np.random.Generator) -> Source:
    """Waves of any pace and height with or without a season, outbreaks out of a quiet background, or noise alone."""
    (series, length), kind = _SIMULATED_SHAPE, random.random()
    weeks = np.arange(length)

    def waves(count: int, width: float) -> Floats:
        smooth = gaussian_filter1d(random.normal(size=(count, length + 200)), width, axis=1)[:, 100:-100]
        return smooth * np.sqrt(2 * np.sqrt(np.pi) * width)

    def drift(count: int, memory: float) -> Floats:
        return lfilter([np.sqrt(1 - memory**2)], [1, -memory], random.normal(size=(count, length)), axis=1)

    if kind < 0.65:
        height, width = random.uniform(0.2, 1.1), random.uniform(3, 10)
        logs = height * (waves(1, width) + random.uniform(0.2, 0.8) * waves(series, width))
        logs += random.uniform(0, 0.6) * waves(1, 40)
        logs += random.uniform(0, 0.25) * height * (drift(1, 0.9) + drift(series, 0.9))
        season = np.sin(2 * np.pi * 7 * weeks / YEAR_DAYS + random.uniform(0, 2 * np.pi))
        return Source(0, np.exp(logs + random.integers(2) * random.uniform(0, 1.3) * season), 0, winter=False)
    figures = np.exp(random.uniform(0, 0.2) * drift(series, 0.95))
    for row in random.integers(series, size=2 * series if kind < 0.9 else 0):
        since = weeks - random.uniform(0, length)
        fading = np.logaddexp(-since * random.uniform(0.3, 1), since * random.uniform(0.15, 0.7))
        figures[row] += 2 * np.exp(random.uniform(1, 5) - fading)
    return Source(0, figures, 0, winter=False)


def _weeks(calendar: Calendar, days: pd.Series) -> pd.Series:
    return pd.to_datetime(days).dt.date.map(calendar.week_of_day)


def _source(
    keys: pd.Series,
    weeks: pd.Series,
    values: pd.Series,
    share: float,
    winter: bool = True,
    has_background: bool = False,
) -> Source:
    rows = pd.DataFrame({"key": keys, "week": weeks, "value": pd.to_numeric(values, errors="coerce")})
    table = rows[rows.week < END].groupby(["key", "week"]).value.last().unstack()
    table = table.reindex(columns=range(table.columns.min(), table.columns.max() + 1))
    return Source(int(table.columns[0]), table.to_numpy(float), share, winter, has_background)
