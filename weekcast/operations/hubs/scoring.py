"""Score hubverse files against the final figures."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np

from weekcast.connectors.hubs.locations import region_of
from weekcast.connectors.hubs.model_output import ModelOutput, output_files, read_model_output, spelled_alike
from weekcast.connectors.hubs.schedule import CALENDARS
from weekcast.connectors.tables import OfficialSeries, Table, official_in, open_table
from weekcast.connectors.tables.coded import Coded, Mask, concatenated, zipped
from weekcast.connectors.tables.regions import region_among
from weekcast.connectors.tables.table import listed
from weekcast.models.contract import Floats
from weekcast.operations.feedback import SILENT, Feedback
from weekcast.operations.hubs.names import candidates, hub_target_named, namesake
from weekcast.operations.moments import day_of
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.regions import ALL
from weekcast.schemas.settings.imports import TableOptions
from weekcast.schemas.strata import normal_stratum
from weekcast.schemas.weeks import Calendar
from weekcast.schemas.wording import counted, first_few
from weekcast.studies.ranking import forecast_scores
from weekcast.studies.scoreboard import Scoreboard


@dataclass(frozen=True)
class ScoreRequest:
    """What to score. The fields are the flags of `weekcast score`."""

    forecasts: Sequence[Path | Table]
    official: Path | Table
    table: TableOptions = TableOptions()  # noqa: RUF009
    hub_target: str | None = None
    baseline: str | None = None
    horizons: Sequence[int] = ()
    without: Sequence[str] = ()
    """Regions to leave out."""
    first: str | None = None
    last: str | None = None


def score_files(request: ScoreRequest, feedback: Feedback = SILENT) -> tuple[Scoreboard, list[str]]:
    """The scores, and what is wrong with each file that could not be read. The other files are scored all the same."""
    files, problems = _read(request.forecasts, feedback)
    calendar = _calendar(files)
    official = official_in(open_table(request.official, request.table), calendar, request.table).logged()

    def joined(column: Callable[[ModelOutput], Coded[Any]]) -> Coded[Any]:
        return concatenated([column(file) for file in files])

    targets = spelled_alike(joined(lambda file: file.target))
    target, official = _paired(request, set(targets.values), official)
    kept = targets.array(target.__eq__, bool)
    models, horizons, rounds = joined(lambda f: f.model), joined(lambda f: f.horizon), joined(lambda f: f.round)
    regions = joined(lambda file: file.location).map(region_of)
    strata = joined(lambda file: file.stratum).map(lambda stratum: normal_stratum(stratum) or "")
    weeks = joined(lambda file: file.last_day).map(calendar.week_of_day)
    figures = _figures(official, zipped(regions, strata, weeks))
    levels = _usual_levels(files, kept)
    quantiles = np.concatenate([_at_levels(file, levels) for file in files])
    if others := set(models.values) - set(models.only(kept).values):
        feedback.say(f"Left out {first_few(sorted(others), 5)}, with no forecast of `{target}`.")
    kept &= _wanted(request, regions, horizons, rounds)
    faults = {
        "whose week has no figure": (np.isnan(figures), regions),
        f"without all {len(levels)} quantiles that most have": (~np.isfinite(quantiles).all(axis=1), models),
        "whose quantiles fall as their levels rise": ((quantiles[:, 1:] < quantiles[:, :-1]).any(axis=1), models),
    }
    for fault, (is_faulty, whose) in faults.items():
        if (rows := kept & is_faulty).any():
            names = first_few(sorted(whose.only(rows).values), 5)
            feedback.say(f"Left out {counted(int(rows.sum()), 'forecast')} {fault}, of {names}.")
            kept &= ~rows
    if not kept.any():
        raise WeekcastError(f"no forecast of `{target}` is left to score")
    tasks = zipped(*(column.only(kept) for column in (regions, strata, rounds, horizons, weeks)))
    models, figures = models.only(kept), figures[kept]
    _refuse_repeats(models, tasks, joined(lambda file: Coded.constant(file.source, len(file.quantiles))).only(kept))
    offset = _log_offset(figures)
    scores = forecast_scores(levels, quantiles[kept], figures, offset)
    baseline = _baseline(request.baseline, models.values)
    columns = models.values, tasks.values, models.codes, tasks.codes
    return Scoreboard(target, calendar, *columns, figures, scores, offset, baseline), problems


def _read(given: Sequence[Path | Table], feedback: Feedback) -> tuple[list[ModelOutput], list[str]]:
    tables = [one for one in given if isinstance(one, Table)]
    sources: list[Path | Table] = [*tables, *output_files(one for one in given if isinstance(one, Path))]
    files, problems = list[ModelOutput](), []
    for source in feedback.each("Reading", sources):
        try:
            files += filter(None, [read_model_output(source)])
        except WeekcastError as error:
            problems.append(str(error))
    if not files:
        raise WeekcastError(problems[0] if problems else "the files have no quantiles of single weeks to score")
    return files, problems


def _calendar(files: list[ModelOutput]) -> Calendar:
    """A forecast's week is named by its last day, which shows the calendar."""
    weekdays = {day.isoweekday(): (file.source, day) for file in files for day in file.last_day.values}
    if len(weekdays) > 1:
        found = "; ".join(f"{source} has {day:%A %Y-%m-%d}" for source, day in weekdays.values())
        raise WeekcastError(f"the weeks that are forecast must all end on Saturdays, or all on Sundays: {found}")
    return CALENDARS[min(weekdays)]


def _paired(
    request: ScoreRequest, hub_targets: set[str], official: list[OfficialSeries]
) -> tuple[str, list[OfficialSeries]]:
    """The forecasts' target to score, and its figures. Targets differ in unit, so only one is scored at a time."""
    names = {series.target or "" for series in official}
    if request.hub_target:
        target = hub_target_named(request.hub_target, hub_targets)
    elif len(found := set(filter(None, (namesake(name, hub_targets) for name in names))) or hub_targets) == 1:
        (target,) = found
    else:
        raise WeekcastError(f"the forecasts have several targets; choose with --hub-target: {listed(sorted(found))}")
    if len(own := candidates(names, target, hub_targets)) != 1:
        raise WeekcastError(
            f"the figures have the targets {listed(sorted(names))}: say which is `{target}`, with --target"
        )
    return target, [series for series in official if (series.target or "") in own]


def _figures(official: list[OfficialSeries], weeks: Coded[tuple[str, str, int]]) -> Floats:
    """Each forecast's final figure. Where neither side has more than one place, one of them need not name it."""
    regions, places = {series.region or ALL for series in official}, {region for region, _, _ in weeks.values}
    if regions == {ALL} and len(places) > 1:
        raise WeekcastError(f"the figures name no region; say which with --region: {listed(sorted(places))}")
    is_one_place = len(regions) == len(places) == 1 and ALL in regions | places
    meant = {place: min(regions) if is_one_place else region_among(place, regions) for place in places}
    final = {
        (series.region or ALL, (series.stratum or "").casefold(), week): value
        for series in official
        for week, _, value in series.figures
    }
    return weeks.array(lambda key: final.get((meant[key[0]], key[1].casefold(), key[2]), np.nan))


def _usual_levels(files: list[ModelOutput], kept: Mask) -> list[float]:
    """The WIS depends on the levels, so all are scored on the same: those that most forecasts have, in pairs."""
    uses: Counter[float] = Counter()
    for file, rows in zip(files, np.split(kept, np.cumsum([len(file.quantiles) for file in files])), strict=False):
        given = ~np.isnan(file.quantiles[rows])
        uses.update(dict(zip(file.levels, given.sum(axis=0).tolist(), strict=True)))
    usual = {level for level, count in uses.items() if 2 * count > max(uses.values())}
    if not (levels := sorted(level for level in usual if round(1 - level, 6) in usual)):
        raise WeekcastError("the forecasts have neither a median nor quantiles that make a central interval")
    return levels


def _at_levels(file: ModelOutput, levels: list[float]) -> Floats:
    if list(file.levels) == levels:
        return file.quantiles
    padded = np.pad(file.quantiles, ((0, 0), (0, 1)), constant_values=np.nan)
    return padded[:, [file.levels.index(level) if level in file.levels else -1 for level in levels]]


def _wanted(request: ScoreRequest, regions: Coded[str], horizons: Coded[int], rounds: Coded[date]) -> Mask:
    def meant(typed: str) -> str:
        if (region := region_among(region_of(typed), regions.values)) not in regions.values:
            raise WeekcastError(f"the forecasts have no region `{typed}`, only {listed(sorted(regions.values))}")
        return region

    only = {meant(request.table.region)} if request.table.region and regions.values != [ALL] else set(regions.values)
    only -= set(map(meant, request.without))
    first = day_of(request.first, "--from") if request.first else date.min
    last = day_of(request.last, "--until") if request.last else date.max
    return (
        regions.array(only.__contains__, bool)
        & horizons.array(lambda horizon: not request.horizons or horizon in request.horizons, bool)
        & rounds.array(lambda day: first <= day <= last, bool)
    )


def _refuse_repeats(models: Coded[str], tasks: Coded[tuple[Any, ...]], sources: Coded[str]) -> None:
    pairs = models.codes * len(tasks.values) + tasks.codes
    found, uses = np.unique(pairs, return_counts=True)
    if uses.max() > 1:
        rows = pairs == found[uses.argmax()]
        (model,), ((region, _, day, horizon, _),) = models.only(rows).values, tasks.only(rows).values
        where = first_few(sources.only(rows).values, 3)
        raise WeekcastError(f"{model} has several forecasts of {region} at horizon {horizon} of {day}, in {where}")


def _log_offset(figures: Floats) -> float:
    """Hubs add 1 before taking logs. That would flatten proportions, so they get their least figure above zero."""
    return 1.0 if figures.max() > 1 else float(figures.min(where=figures > 0, initial=1))


def _baseline(typed: str | None, models: list[str]) -> str | None:
    """By default the one model that is called a baseline, if there is one."""
    if typed is None:
        found = [model for model in models if model.lower().endswith("baseline")]
        return found[0] if len(found) == 1 else None
    if not (found := [model for model in models if model.casefold() == typed.casefold()]):
        raise WeekcastError(f"--baseline: no model is called `{typed}`; there is {listed(sorted(models))}")
    return found[0]
