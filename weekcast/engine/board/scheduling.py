"""Decide which families' models have to run, and for which weeks, and turn their estimates into nowcasts."""

import logging
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from math import inf
from typing import Any

import msgspec
from msgspec import Struct

from weekcast.engine.board.closings import as_nowcast, closings, weeks_to_close
from weekcast.engine.board.family_models import FamilyModels
from weekcast.engine.board.figures import FigureBook
from weekcast.engine.board.model_inputs import ModelInputs, SoFar, inputs_digest
from weekcast.engine.board.revisions import SentRevisions
from weekcast.engine.state import Chunks, Shelf
from weekcast.models.contract import Estimate, History
from weekcast.models.families import FamilyKey, as_known, family_of
from weekcast.models.intensity import Intensity
from weekcast.models.leaps import newest_leap
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.outputs import Nowcast
from weekcast.schemas.regions import normal_region
from weekcast.schemas.series import Series
from weekcast.schemas.settings import Settings
from weekcast.schemas.settings.digest import format_1_digest, settings_digest
from weekcast.schemas.times import format_time
from weekcast.schemas.weeks import EVERY_WEEK

_log = logging.getLogger(__name__)
_EVER = EVERY_WEEK.start


class _State(Struct):
    closed: int | None = None
    """Weeks up to this have had their closing nowcast."""
    stale_from: int | None = _EVER
    """Inputs have changed for this week and later."""
    settings_digest: int = 0
    inputs_digest: int = 0
    """In a family's first series: of all that the nowcasts were made from. The same inputs need no model run."""
    current: list[Nowcast] = []
    problem: str | None = None


class Nowcasts:
    """The nowcasts of every series, and the models behind them."""

    def __init__(self, settings: Settings, figures: FigureBook, inputs: ModelInputs) -> None:
        self._settings, self._figures, self._inputs = settings, figures, inputs
        self._states: Shelf[Series, _State] = Shelf("nowcasts", Series, _State)
        self._revisions = SentRevisions(settings.calendar)
        self.models = FamilyModels()
        self.views: dict[Any, Any] = {}
        """What queries have worked out by running the models again. It is emptied whenever an input changes."""
        self.has_more, self._most = False, inf
        self._target = cache(lambda series: settings.target(*series))
        self._family_of = cache(lambda series: family_of(self._target(series)))
        self._target_names: set[str] = set()
        self._intensities: dict[Series, Intensity] = {}
        self._refreshed: set[Series] = set()

    def current(self, series: Series | None = None) -> list[Nowcast]:
        """Every horizon as of the newest closed week, for one series or all."""
        states = sorted(self._states.items()) if series is None else [(series, self._states.get(series, _State()))]
        return [nowcast for _, state in states for nowcast in state.current]

    def track(self, series: Series, weeks: range = EVERY_WEEK) -> list[Nowcast]:
        """Each closed week's horizon 0, from the figures issued by that week's end: the track record."""
        return list(self._revisions.track(series, weeks).values())

    def intensity(self, series: Series) -> Intensity:
        """The series' epidemic threshold and intensity levels."""
        figures, held = self._figures.as_issued(series), self._intensities.get(series)
        if held is None or held.figures is not figures:
            self._intensities[series] = Intensity(self._settings.calendar, self._target(series), figures)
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

    def family(self, series: Series) -> list[Series]:
        """The series with figures that are modelled together with this one, in order."""
        family = self._family_of(series)
        return sorted(one for one in self._figures.series() if self._family_of(one) == family)

    def mark_stale(self, series: Series, week: int) -> None:
        """The series' figures have changed. They also feed the other targets of its region and stratum."""
        self._target_names.add(series.target)
        self._mark(series, week)
        for name in self._target_names:
            if (other := series._replace(target=name)) in self._states:
                self._mark(other, week)

    def mark_source_stale(self, source: str, week: int) -> None:
        for series in self._states:
            if self._inputs.feeds(source, self._target(series)):
                self._mark(series, week)

    def update(self, closed: int, revise: bool, must_stop: Callable[[], bool], most: float = inf) -> list[Nowcast]:
        """Give each newly closed week its nowcast. With `revise`, bring earlier weeks and all horizons up to date.

        Once `must_stop`, the remaining families are left for the next update. So is all that comes after about
        `most` nowcasts of one family's track record, which sets `has_more`.
        """
        self.has_more, self._most = False, most
        families: dict[FamilyKey, dict[Series, _State]] = defaultdict(dict)
        for series, state in sorted(self._states.items()):
            families[self._family_of(series)][series] = state
        for family, states in families.items():
            behind = [series for series, state in states.items() if state.closed != closed]
            outdated = any(state.stale_from is not None for state in states.values())
            if self.has_more or must_stop():
                for series in behind:
                    self._mark(series, closed + 1)
            elif behind or (revise and (outdated or not self._refreshed.issuperset(states))):
                before = {series: msgspec.msgpack.encode(state) for series, state in states.items()}
                self._try_update(family, states, closed, revise)
                for series, state in states.items():
                    if msgspec.msgpack.encode(state) != before[series]:
                        self._states.touch(series)
        self.models.keep_only(set(families))
        return self._revisions.take_unsent()

    def changes(self) -> dict[str, bytes | None]:
        return self._states.changes() | self._revisions.changes() | self.models.changes()

    def load(self, chunks: Chunks) -> None:
        self.views.clear()
        for series in self._states.load(chunks):
            self._target_names.add(series.target)
            if (code := normal_region(series.region)) != series.region:  # Format 1 may hold `UK`, which is `GB`.
                self._states.setdefault(series._replace(region=code), _State())
        self._revisions.load(chunks)
        self.models.load(chunks)

    def _mark(self, series: Series, week: int) -> None:
        self.views.clear()
        state = self._states.get(series)
        if state is None:
            self._states[series] = _State()
        elif state.stale_from is None or week < state.stale_from:
            state.stale_from = week
        else:
            return
        self._states.touch(series)

    def _try_update(self, family: FamilyKey, states: dict[Series, _State], closed: int, revise: bool) -> None:
        """A model's lack of history must not stop the others. Nor must its fault, which a restart would repeat."""
        before = {state.problem for state in states.values()}
        try:
            self._update(family, states, closed, revise)
            self.models.store(family)
        except Exception as error:
            problem, self.has_more = str(error), False
            if not isinstance(error, WeekcastError):
                problem = f"the model failed: {type(error).__name__}: {error}"
                if problem not in before:
                    _log.error("the model of %s failed", family[0], exc_info=error)
                for corrected in (False, True):
                    self.models.forget(family, corrected)
            for state in states.values():
                state.problem = problem

    def _update(self, family: FamilyKey, states: dict[Series, _State], closed: int, revise: bool) -> None:
        self._refreshed -= states.keys()
        histories, problems = self._inputs.histories(list(map(self._target, states)), closed)
        for series, state in states.items():
            digest, *_ = digests = self._settings_digests(series)
            if state.settings_digest not in digests:
                state.stale_from = _EVER
            state.settings_digest, state.problem = digest, problems.get(series)
        head = next(iter(states.values()))
        made_from, head.inputs_digest = head.inputs_digest, 0
        if not revise:
            self._close_weeks(states, histories, closed, inf)
            return
        corrected = list(map(self._inputs.corrected, histories))
        so_far = [
            None if one.target.series in problems else self._inputs.running(one.target, closed + 1) for one in histories
        ]
        labels = (closed, [(state.settings_digest, state.problem) for state in states.values()])
        if (inputs := inputs_digest(labels, histories, corrected, so_far)) != made_from:
            self._close_weeks(states, histories, closed, _stale_from(states))
            if self.has_more:
                return
            differs = any(one is not history for one, history in zip(corrected, histories, strict=True))
            if not differs:
                self.models.forget(family, corrected=True)
            self._revise_current(states, [as_known(one, inf, closed) for one in corrected], so_far, closed, differs)
        for state in states.values():
            state.stale_from = None
        head.inputs_digest = inputs
        self._refreshed.update(states)

    def _close_weeks(
        self, states: dict[Series, _State], histories: list[History], closed: int, again_from: float
    ) -> None:
        """Make the track record of the weeks that are new to each series, and of all from `again_from` on."""
        firsts = [int(min(_EVER if one.closed is None else one.closed + 1, again_from)) for one in states.values()]
        weeks = weeks_to_close(histories, min(firsts), closed)
        if len(weeks) > 1 and len(weeks) * len(states) > self._most:
            weeks = weeks[: max(int(self._most) // len(states), 1)]
        intensities = list(map(self.intensity, states))
        fresh = closings(self.models.of(histories[0].target), histories, intensities, weeks, closed) if weeks else None
        self.has_more, is_redone = weeks.stop <= closed, max(firsts) <= _stale_from(states)
        for at, ((series, state), first) in enumerate(zip(states.items(), firsts, strict=True)):
            if not state.problem:
                rewritten = range(min(first, closed + 1), weeks.stop if self.has_more else EVERY_WEEK.stop)
                self._revisions.rewrite_track(series, fresh[at] if fresh else {}, rewritten, closed)
            if is_redone and state.stale_from is not None:
                state.stale_from = max(state.stale_from, weeks.stop)
            if self.has_more:
                self._mark(series, weeks.stop)
            state.closed = max(state.closed or _EVER, weeks.stop - 1) if self.has_more else closed

    def _revise_current(
        self,
        states: dict[Series, _State],
        known: list[History],
        so_far: list[SoFar | None],
        closed: int,
        corrected: bool,
    ) -> None:
        calendar, found = self._settings.calendar, [list[Estimate]() for _ in known]
        issues = [
            one.issued[-1] for history in known for one in (history.figures, *history.related.values()) if len(one.week)
        ]
        if any(len(history.figures.week) for history in known):
            model = self.models.of(known[0].target, corrected)
            found = model.currents(known, closed, [one and one[0] for one in so_far])
        as_of = float(max([calendar.end(closed), *issues]))
        for (series, state), history, running, estimates in zip(states.items(), known, so_far, found, strict=True):
            if state.problem:
                continue
            intensity, earlier, state.current = self.intensity(series), state.current, []
            leap = newest_leap(history.figures)
            notes = (f"Take care: {leap.in_words(calendar)}.",) if leap else ()
            for one in (replace(one, notes=notes + one.notes) for one in estimates):
                moment = max(as_of, running[1]) if running and one.horizon > 0 else as_of
                nowcast = as_nowcast(history, intensity, one, closed, moment, format_time(moment))
                state.current.append(self._revisions.send(nowcast))
            # Withdrawing the newest figures can reopen weeks. Nowcasts made after those had closed are withdrawn too.
            reopened = [one for one in earlier if calendar.parse(one.week) - one.horizon > closed]
            self._revisions.withdraw(reopened if estimates else earlier)

    def _settings_digests(self, series: Series) -> tuple[int, int]:
        """The digest of the series' settings, and the one that state of format 1 holds for the same settings."""
        target, groups = self._target(series), self._settings.groups
        return settings_digest(target, groups), format_1_digest(target, groups)


def _stale_from(states: dict[Series, _State]) -> float:
    return min((one.stale_from for one in states.values() if one.stale_from is not None), default=inf)
