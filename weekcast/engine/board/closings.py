"""Turn a family's estimates into nowcasts, for each week as it closed."""

from collections.abc import Sequence
from math import inf

from weekcast.models.contract import Estimate, History, JointForecaster
from weekcast.models.families import rounds_as_known
from weekcast.models.intensity import Intensity
from weekcast.schemas.outputs import PROBABILITIES, Nowcast
from weekcast.schemas.times import format_time

_QUANTILE_NAMES = tuple(map(str, PROBABILITIES))


def weeks_to_close(histories: Sequence[History], first: int, closed: int) -> range:
    """From `first` to `closed`, without those that ended before any figure was issued."""
    issues = (time for one in histories for time in one.figures.standing_at(-inf).issued[:1])
    begun = min((histories[0].calendar.week_of(time - 1) for time in issues), default=closed + 1)
    return range(max(first, begun), closed + 1)


def closings(
    model: JointForecaster, histories: Sequence[History], intensities: Sequence[Intensity], weeks: range, closed: int
) -> list[dict[int, Nowcast]]:
    """For each series, horizon 0 of each week that has an estimate. `closed` is the newest closed week."""
    calendar, made = histories[0].calendar, [dict[int, Nowcast]() for _ in histories]
    for week, found in zip(weeks, rounds_as_known(model, histories, weeks), strict=True):
        as_of = calendar.end(week), format_time(calendar.end(week))
        for history, intensity, own, estimates in zip(histories, intensities, made, found, strict=True):
            if estimates:
                own[week] = as_nowcast(history, intensity, estimates[0], closed, *as_of)
    return made


def as_nowcast(
    history: History, intensity: Intensity, estimate: Estimate, closed: int, as_of: float, as_of_text: str
) -> Nowcast:
    """Not yet numbered. The moment comes as text too, since many nowcasts share it."""
    target = history.target
    return Nowcast(
        id="",
        target=target.name,
        region=target.region or "",
        week=history.calendar.label(estimate.week),
        horizon=estimate.horizon,
        complete=estimate.week <= closed,
        revision=0,
        estimate=estimate.estimate,
        quantiles=dict(zip(_QUANTILE_NAMES, estimate.quantiles, strict=True)),
        as_of=as_of_text,
        model=target.model,
        drivers=list(estimate.drivers),
        notes=list(estimate.notes),
        unit=target.unit,
        stratum=target.stratum,
        earlier_years_only=estimate.earlier_years_only,
        growth=estimate.growth,
        peak=estimate.peak,
        levels=intensity.thresholds(estimate.week, as_of).probabilities(estimate.quantiles),
    )
