"""From one round's estimates to the forecasts that a hub asks for."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from weekcast.connectors.hubs import flusight
from weekcast.connectors.hubs.locations import location_of
from weekcast.connectors.hubs.quantiles import hub_quantiles
from weekcast.connectors.hubs.rules import NOT_APPLICABLE, Allowed, Hub, ModelTask, Round
from weekcast.connectors.hubs.schedule import schedule_of
from weekcast.connectors.hubs.submission import Forecast
from weekcast.connectors.tables.vocabulary import heading_kind
from weekcast.models.contract import Estimate
from weekcast.operations.hubs.outlooks import Outlooks
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.series import Series
from weekcast.schemas.strata import normal_stratum
from weekcast.schemas.wording import series_name

_DECIMALS = 6
_LEAST_CHANCE = 1e-4
"""No category is called impossible: hubs score these by the logarithm of the chance given to what came true."""
_MOST_WEEKS_TO_SEASON = 12


class RoundWriter:
    """Makes one round's forecasts. `left_out` collects, for each reason, what could not be given."""

    def __init__(self, hub: Hub, one: Round, outlook: Outlooks, left_out: dict[str, set[str]]) -> None:
        self._hub, self._round, self._schedule = hub, one, schedule_of(one)
        self._outlook, self._left_out = outlook, left_out

    def forecasts(self, series: Series, hub_target: str) -> Iterator[Forecast]:
        if (rules := self._round.task_of(hub_target)) is None:
            return
        if (task := self._task(rules, series, hub_target)) is None:
            self._leave_out("the hub has no such location or stratum", series_name(series))
        elif not (estimates := self._outlook.estimates.get(series)):
            self._leave_out("a round had no figure of the last years to go by", series_name(series))
        elif hub_target == flusight.RATE_CHANGE:
            yield from self._changes(rules, task, estimates)
        elif hub_target in flusight.OF_ADMISSIONS:
            yield from self._peak(rules, task, series)
        else:
            for _, week_task, estimate in self._weeks(rules, task, estimates):
                yield Forecast(week_task, "quantile", _quantiles(rules, hub_target, estimate.quantiles))

    def _task(self, rules: ModelTask, series: Series, hub_target: str) -> dict[str, str] | None:
        """The columns that are the same at every horizon. None if the hub has no place for the series."""
        task, has_strata = {}, False
        for name, allowed in rules.task_ids.items():
            if name in (self._round.column, "target"):
                task[name] = hub_target if name == "target" else str(self._round.day)
            elif name == "location":
                task[name] = location_of(series.region)
            elif heading_kind(name) == "stratum":
                same = (text for text in allowed.texts if (normal_stratum(text) or "") == series.stratum)
                task[name], has_strata = next(same, ""), True
            elif name not in ("horizon", "target_end_date") and NOT_APPLICABLE not in allowed.texts:
                if len(allowed.texts) > 1:
                    raise WeekcastError(f"the hub's tasks have a column `{name}`, which weekcast cannot fill in")
                (task[name],) = allowed.texts
        fits = all(text in rules.task_ids[name].texts for name, text in task.items())
        return task if fits and (has_strata or not series.stratum) else None

    def _weeks(
        self, rules: ModelTask, task: dict[str, str], estimates: Mapping[int, Estimate]
    ) -> Iterator[tuple[int, dict[str, str], Estimate]]:
        """The hub's horizons that have an estimate. A week whose figure is final has none."""
        days = rules.task_ids.get("target_end_date")
        for horizon in map(int, rules.task_ids["horizon"].texts):
            day, estimate = str(self._schedule.last_day(horizon)), estimates.get(self._schedule.horizon_zero + horizon)
            if estimate and (days is None or day in days.texts):
                yield horizon, task | {"horizon": str(horizon)} | ({"target_end_date": day} if days else {}), estimate

    def _changes(self, rules: ModelTask, task: dict[str, str], estimates: Mapping[int, Estimate]) -> Iterator[Forecast]:
        population, before = self._hub.populations.get(task["location"]), estimates.get(self._schedule.closed)
        if not population:
            self._leave_out("the hub's auxiliary-data/locations.csv gives no population", f"`{task['target']}`")
        elif before:
            for horizon, week_task, estimate in self._weeks(rules, task, estimates):
                if horizon in flusight.CHANGE_RATES:
                    chances = flusight.change_probabilities(estimate.quantiles, before.estimate, horizon, population)
                    yield Forecast(week_task, "pmf", _pmf(dict(zip(flusight.CHANGES, chances, strict=True))))

    def _peak(self, rules: ModelTask, task: dict[str, str], series: Series) -> Iterator[Forecast]:
        """The season is the weeks that the hub lists as possible peaks."""
        calendar, named = self._schedule.calendar, f"`{task['target']}`"
        of_week = self._round.task_of(flusight.PEAK_WEEK)
        days = (of_week.output_type["pmf"].output_type_id if of_week else Allowed()).needed
        weeks = [calendar.week_of_day(date.fromisoformat(day)) for day in days]
        if not weeks or not min(weeks) - _MOST_WEEKS_TO_SEASON <= self._schedule.closed <= max(weeks):
            self._leave_out("the round is not in the season whose weeks the hub lists for the peak", named)
        elif not (peak := self._outlook.peak(series, range(min(weeks), max(weeks) + 1))):
            self._leave_out("the model gives no peak", named)
        elif task["target"] == flusight.PEAK_WEEK:
            chances = {day: peak[0][week - min(weeks)] for day, week in zip(days, weeks, strict=True)}
            yield Forecast(task, "pmf", _pmf(chances))
        else:
            yield Forecast(task, "quantile", _quantiles(rules, task["target"], peak[1]))

    def _leave_out(self, reason: str, what: str) -> None:
        self._left_out.setdefault(reason, set()).add(what)


def _quantiles(rules: ModelTask, target: str, quantiles: Sequence[float]) -> dict[str, float]:
    rule = rules.output_type["quantile"]
    levels = sorted(rule.output_type_id.texts, key=float)
    return hub_quantiles(
        target, quantiles, levels, is_share=rule.value.maximum == 1, is_whole=rule.value.type == "integer"
    )


def _pmf(chances: dict[str, float]) -> dict[str, float]:
    """Rounded so that they still add up to 1.

    >>> _pmf({"a": 1 / 3, "b": 2 / 3, "c": 0})
    {'a': 0.333333, 'b': 0.666567, 'c': 0.0001}
    """
    share = (1 - len(chances) * _LEAST_CHANCE) / sum(chances.values())
    rounded = {name: round(_LEAST_CHANCE + share * chance, _DECIMALS) for name, chance in chances.items()}
    largest = max(rounded, key=rounded.__getitem__)
    return rounded | {largest: round(rounded[largest] + 1 - sum(rounded.values()), _DECIMALS)}
