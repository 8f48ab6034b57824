"""Cases for the default model, and harder variants of them. Those marked simulated alter a real curve."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from msgspec import structs
from scipy.signal import lfilter

from weekcast.connectors.history_files import read_history
from weekcast.connectors.tables import read_official, read_official_series
from weekcast.models.contract import Column, Figures, Floats, History
from weekcast.schemas.settings import Target
from weekcast.schemas.weeks import Calendar

DESIGN_AREAS = {
    *(f"US-{code}" for code in ("AZ", "CA", "GA", "ID", "IL", "MT", "OH", "TX", "VA", "VT")),
    *(f"Region {number}" for number in (1, 4, 5, 9)),
}
"""Their flu figures helped to choose the model's settings."""


@dataclass(frozen=True)
class Case:
    """A history, and the first and last week to score."""

    history: History
    first: int
    last: int

    @property
    def curve(self) -> tuple[np.ndarray, Floats]:
        """The weeks that have a figure, and their final figures."""
        weeks, figures = zip(*sorted(self.history.figures.known().items()), strict=True)
        return np.array(weeks), np.array(figures)

    def reported(self, weeks: np.ndarray, releases: Floats, delay: int) -> "Case":
        """With other figures: one for each week, or a row of its successive releases."""
        rows = [
            (week, self.history.calendar.end(week + delay + age), figure)
            for week, row in zip(weeks.tolist(), releases.reshape(len(weeks), -1), strict=True)
            for age, figure in enumerate(row)
        ]
        target = structs.replace(self.history.target, delay=delay)
        return replace(self, history=replace(self.history, target=target, figures=Figures.of(rows)))

    def with_signals(self, values: Floats, first_week: int) -> "Case":
        columns = tuple(Column("signal/file", "all", f"{at:04}") for at in range(values.shape[1]))
        return replace(self, history=replace(self.history, columns=columns, first_week=first_week, values=values))


def evaluation_cases(data: Path) -> Iterator[tuple[str, Case, dict[str, float]]]:
    """Each case of the data, with the RMSE of its anchors."""
    for folder in sorted((data / "series").iterdir()):
        case = json.loads((folder / "case.json").read_text())
        calendar = Calendar(case["calendar"])
        official = read_official(folder / "official.csv", calendar)
        history = read_history(calendar, Target("ili", delay=case["delay"]), official, folder / "signals.csv")
        yield folder.name, Case(history, calendar.parse(case["first"]), calendar.parse(case["last"])), case["anchors"]


def held_out_areas(data: Path, file: str) -> Iterator[Case]:
    """The ILI rate of each US area but the `DESIGN_AREAS`, two weeks late, with national searches as signals."""
    calendar = Calendar.MMWR
    for series in read_official_series(data / "formats/official" / file, calendar):
        if series.region not in DESIGN_AREAS and series.figures[0].week < calendar.parse("2011-W01"):
            figures = [figure for figure in series.figures if figure.week >= calendar.parse("2004-W01")]
            target = Target("ili", series.region, delay=2)
            history = read_history(calendar, target, figures, data / "series/search-us/signals.csv")
            yield Case(history, calendar.parse("2012-W40"), calendar.parse("2015-W39"))


def other_delay(case: Case, random: np.random.Generator) -> Case:
    """Figures one, three, four or six weeks late."""
    return case.reported(*case.curve, int(random.choice([1, 3, 4, 6])))


def short_history(case: Case, random: np.random.Generator) -> Case:
    """Scored for a year, after 20 to 60 weeks of figures and signals."""
    (weeks, figures), history = case.curve, case.history
    first = case.first + 52 * int(random.integers(3))
    start = int(weeks[weeks < first][-int(random.integers(20, 60))])
    case = case.reported(weeks[weeks >= start], figures[weeks >= start], 2)
    return replace(case.with_signals(history.values[start - history.first_week :], start), first=first, last=first + 51)


def few_signals(case: Case, random: np.random.Generator) -> Case:
    """One to six of the 30 signals that had followed the figures best before the scored weeks."""
    (weeks, figures), history = case.curve, case.history
    before = (weeks < case.first) & (weeks >= history.first_week)
    values = np.nan_to_num(history.values[weeks[before] - history.first_week])
    values -= values.mean(axis=0)
    best = np.argsort(-(figures[before] @ values) / (np.linalg.norm(values, axis=0) + 1e-9))[:30]
    chosen = random.choice(best, random.choice([1, 3, 6]), replace=False)
    return case.with_signals(history.values[:, chosen], history.first_week)


def small_counts(case: Case, random: np.random.Generator) -> Case:
    """Simulated: counts with a mean of 1 to 10."""
    weeks, figures = case.curve
    return case.reported(weeks, random.poisson(figures / figures.mean() * random.choice([1, 3, 10])), 2)


def southern(case: Case, random: np.random.Generator) -> Case:
    """Simulated: everything 26 weeks later."""
    (weeks, figures), history = case.curve, case.history
    moved = case.reported(weeks + 26, figures, 2).with_signals(history.values, history.first_week + 26)
    return replace(moved, first=case.first + 26, last=case.last + 26)


def filling_up(case: Case, random: np.random.Generator) -> Case:
    """Simulated: counts that come in over ten weeks, at a pace that drifts, and more slowly when there are many."""
    weeks, figures = case.curve
    heights = figures / figures.mean()
    lateness = random.uniform(1, 3) * np.exp(_drift(random, len(weeks), 0.9, 0.25)) * (heights + 0.3) ** 0.15
    ages = np.arange(10) + 0.7
    shares = ages * np.exp(-2 * ages / lateness[:, None]) * random.lognormal(0, 0.2, (len(weeks), 10))
    return case.reported(weeks, random.poisson(300 * heights[:, None] * shares / shares.sum(1)[:, None]).cumsum(1), 1)


def dengue_like(case: Case, random: np.random.Generator) -> Case:
    """Simulated: slower waves of very unequal height that keep no season, and one to five searches that track them."""
    weeks, figures = case.curve
    count = 420
    steps = np.arange(count) / random.uniform(1.2, 1.8)
    logs = np.log(np.convolve(figures, [0.25, 0.5, 0.25], "same") / figures.mean() + 0.05)
    logs = np.interp(steps + 1, np.arange(len(logs)), logs)
    curve = np.exp(1.2 * (logs - logs.mean()) / logs.std() + _drift(random, count, 0.99, 0.6))
    counts = random.poisson(200 * curve * random.lognormal(0, 0.07, count))
    searches = [
        (curve + 0.3) ** random.uniform(0.6, 1)
        * np.exp(_drift(random, count, 0.98, 0.2) + random.normal(0, random.uniform(0.05, 0.2), count))
        for _ in range(random.choice([1, 3, 5]))
    ]
    values = np.column_stack([np.rint(100 * one / one.max()) for one in searches])
    start = int(weeks[0])
    case = case.reported(start + np.arange(count), counts, int(random.choice([1, 2, 4]))).with_signals(values, start)
    return replace(case, first=start + 156, last=start + count - 1)


def dengue_filling_up(case: Case, random: np.random.Generator) -> Case:
    """Simulated: dengue-like counts that fill up."""
    return filling_up(dengue_like(case, random), random)


def _drift(random: np.random.Generator, weeks: int, memory: float, spread: float) -> Floats:
    return lfilter([spread * (1 - memory**2) ** 0.5], [1, -memory], random.normal(size=weeks))


VARIANTS = {
    "Another delay": other_delay,
    "20 to 60 weeks of history": short_history,
    "One to six signals": few_signals,
    "Small counts, simulated": small_counts,
    "Southern season, simulated": southern,
    "Filling up, simulated": filling_up,
    "Dengue-like, simulated": dengue_like,
    "Dengue-like and filling up, simulated": dengue_filling_up,
}
