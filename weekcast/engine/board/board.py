"""The nowcasting half of the engine: one `Board` adds up every partition's counts, closes weeks and gives outputs.

A driver stores `changes()` together with the outputs before it sends them. A board is not safe to share between
threads: readers keep their own, and `load` the same changes into it.
"""

from collections import Counter
from collections.abc import Callable
from math import inf

from weekcast.engine.alerting import Alerts, FirstReportWatch, OutageWatch, OutbreakWatch, SyndromeWatch, ThresholdWatch
from weekcast.engine.alerting.episodes import Watch
from weekcast.engine.board.arrivals import Arrivals
from weekcast.engine.board.collapses import Collapses
from weekcast.engine.board.counts import Counts
from weekcast.engine.board.figures import FigureBook
from weekcast.engine.board.links import PostLinks, take_links_out
from weekcast.engine.board.model_inputs import ModelInputs, NameLists
from weekcast.engine.board.outlet import NowcastOutlet
from weekcast.engine.board.scheduling import Nowcasts
from weekcast.engine.board.week_closing import WeekClosing
from weekcast.engine.geography import Geography
from weekcast.engine.messages import Partial
from weekcast.engine.state import Chunks, Layout
from weekcast.schemas.outputs import Alert, Nowcast
from weekcast.schemas.settings import Settings
from weekcast.schemas.sources import OFFICIAL
from weekcast.schemas.syndromes import Known


class Board:
    """A deployment's counts, figures, nowcasts and alerts."""

    def __init__(
        self, settings: Settings, partitions: int = 1, name_lists: NameLists | None = None, known: Known | None = None
    ) -> None:
        self.settings = settings
        self._layout = Layout(settings.calendar.value, partitions)
        self.geography = Geography(settings.groups)
        self.counts = Counts(settings.calendar, self.geography)
        self.figures = FigureBook(settings.calendar)
        self.closing = WeekClosing(settings, partitions, self.counts, self.figures)
        self.collapses = Collapses(self.counts)
        self.inputs = ModelInputs(settings, name_lists or {}, self.geography, self.counts, self.collapses, self.figures)
        self.nowcasts = Nowcasts(settings, self.figures, self.inputs)
        self._outlet = NowcastOutlet(settings.calendar, self.figures)
        self._known = known or Known()
        self.alerts = Alerts(settings, self.geography, self._new_watches)
        self.arrivals = Arrivals()
        self.links = PostLinks(settings, self.geography, self.counts.profiles)
        self._parts = (
            self.arrivals,
            self.links,
            self.counts,
            self.figures,
            self.closing,
            self.nowcasts,
            self._outlet,
            self.alerts,
        )

    def apply(self, partial: Partial) -> None:
        """Take in a partition's news. This is cheap: models run only in `update`."""
        self.alerts.migrate(self.closing.closed)
        self.closing.apply(partial)
        earliest: dict[str, int] = {}
        links = take_links_out(partial)
        for source, week in self.counts.apply(partial):
            earliest[source] = min(week, earliest.get(source, week))
        self.links.apply(partial, links)
        for source, week in earliest.items():
            self.nowcasts.mark_source_stale(source, week)
        revised = self.figures.apply(partial)
        self.arrivals.note([*earliest, *[OFFICIAL] * bool(revised)], partial.progress.arrived)
        for series, issued in revised.items():
            week = self.settings.calendar.week_of(issued - 1)
            self.nowcasts.mark_stale(series, week)

    def update(
        self, revise: bool = True, must_stop: Callable[[], bool] = lambda: False, last: bool = False, most: float = inf
    ) -> list[Nowcast | Alert]:
        """Close the weeks that are over, and return the outputs that are new.

        With `revise`, late events and newer figures are worked in too, and alerts are raised. That may replay a
        model's whole history, so while a backlog lasts a driver leaves it off. `must_stop` is asked between
        models: what has been done by then stands, and the next update does the rest. With `last`, no revision is
        left waiting for its turn. `most` bounds the memory that a long history takes: after about so many
        nowcasts it returns, and the driver calls again while `nowcasts.has_more`.
        """
        self.closing.advance()
        closed = self.closing.closed
        if closed is None:
            return []
        revisions = self.nowcasts.update(closed, revise, must_stop, most)
        revise = revise and not self.nowcasts.has_more
        now = max(progress.through for progress in self.closing.progress.values())
        nowcasts = self._outlet.pass_on(revisions, closed, now, revise, last)
        return [*nowcasts, *(self.alerts.update(closed) if revise and not must_stop() else ())]

    def rejected(self) -> Counter[str]:
        """How many records were rejected, by kind of reason."""
        return sum((Counter(progress.rejected) for progress in self.closing.progress.values()), Counter())

    def changes(self) -> dict[str, bytes | None]:
        """The chunks of state that changed since the last call."""
        chunks = {name: chunk for part in self._parts for name, chunk in part.changes().items()}
        return chunks and chunks | self._layout.chunk()

    def load(self, chunks: Chunks) -> None:
        """Take in stored state: all of it at first, and then, in a reader, each further set of changes."""
        self._layout.check(chunks)
        for part in self._parts:
            part.load(chunks)

    def _new_watches(self) -> list[Watch]:
        settings, counts, collapses = self.settings, self.counts, self.collapses
        return [
            OutageWatch(settings, counts, collapses, self.closing),
            OutbreakWatch(settings, self.geography, counts, collapses, self.inputs.panels, self.figures),
            ThresholdWatch(settings, self.figures, self.nowcasts),
            SyndromeWatch(settings, self.geography, counts, collapses, self._known),
            FirstReportWatch(settings, counts),
        ]
