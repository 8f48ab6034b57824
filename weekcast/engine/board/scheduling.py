"""Decide which series' models have to run, and for which weeks, and turn their estimates into nowcasts."""

import logging
from collections.abc import Callable
from dataclasses import replace
from importlib.metadata import version

import msgspec
from msgspec import Struct
from xxhash import xxh3_64_intdigest

from weekcast.engine.board.figures import FigureBook
from weekcast.engine.board.model_inputs import ModelInputs, SoFar
from weekcast.engine.board.revisions import Revisions
from weekcast.engine.state import Chunks, Shelf
from weekcast.models.contract import Estimate, Figures, Forecaster, History
from weekcast.models.intensity import Intensity
from weekcast.models.registry import make_forecaster
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.outputs import PROBABILITIES, Nowcast
from weekcast.schemas.regions import normal_region
from weekcast.schemas.series import Series
from weekcast.schemas.settings import Settings, Target
from weekcast.schemas.settings.digest import format_1_digest, settings_digest
from weekcast.schemas.times import format_time
from weekcast.schemas.wording import series_name

_RELEASE = version("weekcast")
_log = logging.getLogger(__name__)
_EVER = -(10**6)
_QUANTILE_NAMES = tuple(map(str, PROBABILITIES))


class _State(Struct):
    closed: int | None = None
    """Weeks up to this have had their closing nowcast."""
    stale_from: int | None = _EVER
    """Inputs have changed for this week and later."""
    settings_digest: int = 0
    inputs_digest: int = 0
    """Of all that the nowcasts were made from, if they are up to date: the same inputs need no model run."""
    current: list[Nowcast] = []
    problem: str | None = None


class Nowcasts:
    """The nowcasts of every series, and the models behind them."""

    def __init__(self, settings: Settings, figures: FigureBook, inputs: ModelInputs) -> None:
        self._settings, self._figures, self._inputs = settings, figures, inputs
        self._states: Shelf[Series, _State] = Shelf("nowcasts", Series, _State)
        self._revisions = Revisions(settings.calendar)
        self._forecasters: dict[tuple[Series, bool], Forecaster] = {}
        self._intensities: dict[Series, Intensity] = {}
        self._refreshed: set[Series] = set()

    def current(self, series: Series | None = None) -> list[Nowcast]:
        """Every horizon as of the newest closed week, for one series or all."""
        states = sorted(self._states.items()) if series is None else [(series, self._states.get(series, _State()))]
        return [nowcast for _, state in states for nowcast in state.current]

    def track(self, series: Series) -> list[Nowcast]:
        """Each closed week's horizon 0, from the figures issued by that week's end: the track record."""
        return list(self._revisions.track(series).values())

    def intensity(self, series: Series) -> Intensity:
        """The series' epidemic threshold and intensity levels."""
        figures, held = self._figures.as_issued(series), self._intensities.get(series)
        if held is None or held.figures is not figures:
            self._intensities[series] = Intensity(self._settings.calendar, self._settings.target(*series), figures)
        return self._intensities[series]

    def problems(self) -> dict[Series, str]:
        """Why a series' model gives no estimate."""
        return {series: state.problem for series, state in self._states.items() if state.problem}

    @property
    def are_current(self) -> bool:
        """Every input so far has been worked in."""
        return all(state.stale_from is None or state.problem for state in self._states.values())

    def made_with_other_settings(self, series: Series) -> bool:
        """The stored nowcasts come from other settings of the target than this board has."""
        return self._states.get(series, _State()).settings_digest not in (0, *self._settings_digests(series))

    def mark_stale(self, series: Series, week: int) -> None:
        state = self._states.get(series)
        if state is None:
            self._states[series] = _State()
        elif state.stale_from is None or week < state.stale_from:
            state.stale_from = week
        else:
            return
        self._states.touch(series)

    def mark_source_stale(self, source: str, week: int) -> None:
        for series in self._states:
            if self._inputs.feeds(source, self._settings.target(*series)):
                self.mark_stale(series, week)

    def update(self, closed: int, revise: bool, must_stop: Callable[[], bool]) -> list[Nowcast]:
        """Give each newly closed week its nowcast. With `revise`, bring earlier weeks and all horizons up to date.

        Once `must_stop`, the remaining series are left for the next update.
        """
        for series, state in sorted(self._states.items()):
            outdated = state.stale_from is not None or series not in self._refreshed
            if must_stop():
                if state.closed != closed:
                    self.mark_stale(series, closed + 1)
            elif state.closed != closed or (revise and outdated):
                before = msgspec.msgpack.encode(state)
                try:
                    self._update(series, state, closed, revise)
                    state.problem = None
                except WeekcastError as error:  # One model's lack of history must not stop the others.
                    state.problem = str(error)
                except Exception as error:  # Nor must its fault, which would come back at every restart.
                    self._note_fault(series, state, error)
                if msgspec.msgpack.encode(state) != before:
                    self._states.touch(series)
        return self._revisions.take_unsent()

    def changes(self) -> dict[str, bytes | None]:
        return self._states.changes() | self._revisions.changes()

    def load(self, chunks: Chunks) -> None:
        for series in self._states.load(chunks):
            if (code := normal_region(series.region)) != series.region:  # Format 1 may hold `UK`, which is `GB`.
                self._states.setdefault(series._replace(region=code), _State())
        self._revisions.load(chunks)

    def _note_fault(self, series: Series, state: _State, error: Exception) -> None:
        problem = f"the model failed: {type(error).__name__}: {error}"
        if problem != state.problem:
            _log.error("the model of %s failed", series_name(series), exc_info=error)
        state.problem = problem
        for corrected in (False, True):
            self._forecasters.pop((series, corrected), None)

    def _update(self, series: Series, state: _State, closed: int, revise: bool) -> None:
        target = self._settings.target(*series)
        history = self._inputs.history(target, closed)
        digest, *_ = digests = self._settings_digests(series)
        if state.settings_digest not in digests:
            state.stale_from = _EVER
        state.settings_digest = digest
        self._refreshed.discard(series)
        made_from, state.inputs_digest = state.inputs_digest, 0
        if not revise:
            self._close_weeks(series, state, history, closed, None)
            return
        so_far = self._inputs.running(target, closed + 1)
        inputs = _inputs_digest(history, self._figures.as_corrected(series), so_far, closed, digest)
        if inputs != made_from:
            self._close_weeks(series, state, history, closed, state.stale_from)
            self._revise_current(series, state, history, so_far, closed)
        state.stale_from, state.inputs_digest = None, inputs
        self._refreshed.add(series)

    def _close_weeks(
        self, series: Series, state: _State, history: History, closed: int, again_from: int | None
    ) -> None:
        first = _EVER if state.closed is None else state.closed + 1
        if again_from is not None:
            first = min(first, again_from)
        self._close(series, history, first, closed)
        if first == _EVER:
            state.stale_from = closed + 1  # Only the current nowcasts are still to be made.
        state.closed = closed

    def _close(self, series: Series, history: History, first: int, closed: int) -> None:
        calendar, issued = history.calendar, history.figures.issued
        weeks = range(max(first, calendar.week_of(issued[0] - 1)), closed + 1) if len(issued) else range(0)
        estimates = self._forecaster(series, history.target).closing(history, weeks) if weeks else []
        intensity = self.intensity(series)
        fresh = {one.week: _nowcast(history, intensity, one, closed, calendar.end(one.week)) for one in estimates}
        self._revisions.rewrite_track(series, fresh, first, closed)

    def _revise_current(
        self, series: Series, state: _State, history: History, so_far: SoFar | None, closed: int
    ) -> None:
        known = self._figures.as_corrected(series)
        forecaster = self._forecaster(series, history.target, corrected=known is not history.figures)
        known = known.only(known.week <= closed)
        if not len(known.week):
            self._revisions.withdraw(state.current)
            state.current = []
            return
        running, newest = so_far or (None, 0.0)
        as_of = max(history.calendar.end(closed), float(known.issued[-1]))
        intensity = self.intensity(series)
        earlier = state.current
        state.current = [
            self._revisions.send(
                _nowcast(history, intensity, one, closed, max(as_of, newest) if one.horizon > 0 else as_of)
            )
            for one in forecaster.current(replace(history, figures=known), closed, running)
        ]
        # Withdrawing the newest figures can reopen weeks. The nowcasts made after those had closed are withdrawn too.
        self._revisions.withdraw([one for one in earlier if history.calendar.parse(one.week) - one.horizon > closed])

    def _settings_digests(self, series: Series) -> tuple[int, int]:
        """The digest of the series' settings, and the one that state of format 1 holds for the same settings."""
        target, groups = self._settings.target(*series), self._settings.groups
        return settings_digest(target, groups), format_1_digest(target, groups)

    def _forecaster(self, series: Series, target: Target, corrected: bool = False) -> Forecaster:
        """Corrected figures are another past, and get their own model so that neither has to start again."""
        if (series, corrected) not in self._forecasters:
            self._forecasters[series, corrected] = make_forecaster(target)
        return self._forecasters[series, corrected]


def _inputs_digest(history: History, corrected: Figures, so_far: SoFar | None, closed: int, settings: int) -> int:
    arrays = [history.values, *vars(history.figures).values(), *vars(corrected).values()]
    arrays += vars(so_far[0]).values() if so_far else ()
    labels = (_RELEASE, settings, closed, history.first_week, history.columns, so_far and float(so_far[1]))
    parts = [xxh3_64_intdigest(array.ravel().data) for array in arrays]
    return xxh3_64_intdigest(msgspec.msgpack.encode((labels, parts)))


def _nowcast(history: History, intensity: Intensity, estimate: Estimate, closed: int, as_of: float) -> Nowcast:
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
        as_of=format_time(as_of),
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
