"""Turn a run into estimates: the outlook, moved by each series' learner, and made to add up."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from weekcast.models import tuning
from weekcast.models.contract import Estimate, History, Past, Point, Running
from weekcast.models.maths.quantiles import MEDIAN
from weekcast.models.replay.growth import growths
from weekcast.models.replay.learners import Opinion
from weekcast.models.replay.paths import NEAR, NOW, Paths
from weekcast.models.replay.peak import peaks
from weekcast.models.replay.run import Run
from weekcast.schemas.outputs import Driver

_FINAL = Point(0.0, notes=("This is the official figure.",))
_UNSETTLED = ("The official figure is still being revised: this estimates its final value.",)
_NO_SIGNAL = Point(0.0, notes=("No signal contributed: this rests on the official figures alone.",))


def estimates(run: Run, histories: Sequence[History], running: Sequence[Running | None] | None) -> list[list[Estimate]]:
    """For each series, horizon 0 of the run's week. With `running`, every horizon."""
    paths, points = informed_paths(run, histories)
    rows = list(points)
    growth = growths(paths, run.outlook.roughness, [history.target.generation_days for history in histories])
    peak = peaks(run, paths, histories)
    # The running week's signals change with every event, so they move only the weeks that have not closed.
    ahead = {row: _running_week(run, paths, row, histories[row], running[row]) for row in rows} if running else {}
    if any(ahead.values()):
        paths.add_up(slice(NOW + 1, NEAR.stop))
    columns = NEAR if running else slice(NOW, NOW + 1)
    quantiles, steps = paths.quantiles(columns).tolist(), paths.steps[:, columns].tolist()
    uncertain = (paths.spreads[1, :, columns] > 0).tolist()
    found: list[list[Estimate]] = [[] for _ in histories]
    for row in rows:
        informed = not run.leaders[row].stands_in if run.leaders else bool(points[row].drivers)
        for at, step in enumerate(steps[row]):
            horizon, point = columns.start + at - NOW, points[row]
            if horizon < 0 and not uncertain[row][at]:
                continue
            stale = step >= tuning.STALE_WEEKS and not informed
            if horizon == 1 and (own := ahead.get(row)):
                point, stale = own, False
            elif horizon:
                notes = _UNSETTLED if step <= 0 else point.notes if step > horizon else ()
                point = Point(0.0, notes=notes)
            values = quantiles[row][at]
            drivers = _telling(point.drivers, values[MEDIAN]) if point.drivers else ()
            notes = (() if stale else point.notes) + _cautions(
                run, row, run.week + horizon, step, stale, uncertain[row][at]
            )
            more = (growth[row], peak[row]) if not horizon and not stale and run.counts[row] > 1 else ()
            found[row].append(
                Estimate(run.week + horizon, horizon, values[MEDIAN], tuple(values), drivers, notes, stale, *more)
            )
    return found


def informed_paths(run: Run, histories: Sequence[History]) -> tuple[Paths, dict[int, Point]]:
    """The paths as the run's week closed, with the drivers and notes of each series that has figures."""
    paths = Paths(run)
    points = {row: _nowcast(run, paths, row, histories[row]) for row in np.flatnonzero(run.counts).tolist()}
    paths.add_up(NEAR)
    return paths, points


def _nowcast(run: Run, paths: Paths, row: int, history: History) -> Point:
    """Move the series' path by what its learner makes of the newest closed week, and return the drivers and notes."""
    step, own_spread = int(paths.steps[row, NOW]), paths.spreads[1, row, NOW]
    if step <= 0 and not own_spread:
        return _FINAL
    opinion = (
        run.leaders[row].now if run.leaders else _from_signals(run, row, Past(history, run.week, {}), max(step, 1))
    )
    if opinion is None:
        return _NO_SIGNAL if step > 0 else Point(0.0, notes=_UNSETTLED)
    point, shift = opinion.point, float(paths.shift[row, 0])
    if step > 0:
        paths.move(row, NOW, point.value, opinion.spreads(paths.spreads[:, row, NOW], shift))
        if point.next_week is not None and math.isfinite(point.next_week):
            paths.medians[row, NOW + 1] = max(point.next_week, 0.0)
        return point
    # The week's own figure is out but unsettled. It and the learner's estimate count by the precision of each.
    spread = opinion.spreads(run.outlook.spreads[row, :, 0], shift).mean() * tuning.OUTLOOK_DOUBT
    share = float(own_spread**2 / (own_spread**2 + spread**2 + 1e-30)) * bool(point.drivers)
    paths.move(row, NOW, _between(paths.medians[row, NOW], point.value, share, shift))
    return replace(_weighed(point, share), notes=_UNSETTLED)


def _from_signals(run: Run, row: int, past: Past, gap: int) -> Opinion | None:
    start = run.outlook.start(row, past.week, gap) if row in run.signals else None
    return run.signals[row].opinion(past, start) if start else None


def _running_week(run: Run, paths: Paths, row: int, history: History, running: Running | None) -> Point | None:
    """Move the weeks ahead by the running week's signals, if any tell, as far as those cover the week."""
    if running is None or not (seen := running.values > 0).any():
        return None
    if run.leaders:
        point = run.leaders[row].running(history, run.week + 1, running.values)
    else:
        opinion = _from_signals(
            run, row, Past(history, run.week + 1, {}, running.values), int(paths.steps[row, NOW + 1])
        )
        point = opinion.point if opinion else None
    if point is None or not point.drivers:
        return None
    elapsed = min(float(running.elapsed[seen].mean()), 1.0)
    share, closed = tuning.RUNNING_SHARE * elapsed, paths.medians[row, : NOW + 1].copy()
    paths.move(row, NOW + 1, _between(paths.medians[row, NOW + 1], point.value, share, float(paths.shift[row, 0])))
    paths.medians[row, : NOW + 1] = closed
    return replace(_weighed(point, share), notes=(f"The signals cover {elapsed:.0%} of this week.", *point.notes))


def _cautions(run: Run, row: int, week: int, step: int, stale: bool, uncertain: bool) -> tuple[str, ...]:
    notes = []
    if stale:
        age = step - (week - run.week)
        notes.append(f"The newest official figure is {age} weeks old: this rests on earlier years alone.")
    if uncertain and run.counts[row] < tuning.FEW_FIGURES:
        notes.append("There is little history to go by, so the intervals are wide.")
    if run.periods[row].changes and run.periods[row].definition(week) > run.known.definition[row]:
        notes.append("No figure has come under the new case definition: this follows the old one.")
    return tuple(notes)


def _between(first: float, second: float, share: float, shift: float) -> float:
    return max(first + (first + shift) * math.expm1(share * math.log((second + shift) / (first + shift))), 0.0)


def _weighed(point: Point, share: float) -> Point:
    return replace(point, drivers=tuple(Driver(driver.signal, share * driver.effect) for driver in point.drivers))


def _telling(drivers: Sequence[Driver], estimate: float) -> tuple[Driver, ...]:
    least = tuning.LEAST_DRIVER_EFFECT * estimate
    return tuple(Driver(one.signal, float(f"{one.effect:.6g}")) for one in drivers if abs(one.effect) > least)
