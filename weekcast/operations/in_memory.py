"""Run the engine once over some input, with no folder, broker or event loop."""

import collections
import secrets
import time
from collections.abc import Sequence

import numpy as np

from weekcast.connectors.engines import load_board, load_text_tools
from weekcast.connectors.importing.table_events import DEFAULT_SOURCE
from weekcast.connectors.tables import SignalTable
from weekcast.engine.board.board import Board
from weekcast.engine.board.counts import Counts
from weekcast.engine.counting.counter import Counter
from weekcast.engine.counting.intake import Batch
from weekcast.engine.event_weeks import final_tick
from weekcast.engine.geography import Geography
from weekcast.engine.messages import Bucket, Partial, Tally, own_region
from weekcast.operations.event_input import EventInput
from weekcast.schemas.codec import encode
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.events import Event, Tick
from weekcast.schemas.settings import Settings
from weekcast.schemas.sources import SIGNAL
from weekcast.schemas.strata import with_stratum

_BATCH_EVENTS = 50_000


class InMemory:
    """One counter, whose counts go to a board at the end."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._counter = Counter(settings, secrets.token_bytes(32), lambda: load_text_tools(settings))
        self._weeks: collections.Counter[int] = collections.Counter()
        self._tallies: dict[Bucket, Tally] = {}

    def read(self, source: EventInput) -> None:
        """The caller finishes the `source`."""
        for batch in source.batches():
            fed = self._counter.feed(batch)
            source.account(fed.usable, fed.rejected)
            self._weeks += fed.weeks

    def add(self, events: Sequence[Event], source: str) -> None:
        """Count a table's events. As in an import, one bad event refuses the table."""
        for start in range(0, len(events), _BATCH_EVENTS):
            records = list(map(encode, events[start : start + _BATCH_EVENTS]))
            fed = self._counter.feed(Batch.numbered(records, source, time.time()))
            if fed.rejected:
                raise WeekcastError(f"{source}: {fed.rejected[0].reason}")
            self._weeks += fed.weeks

    def add_signals(self, table: SignalTable) -> None:
        """As its `signal` events would be counted. A wide table has so many that this spares most of the time."""
        source, region = SIGNAL + (table.source or DEFAULT_SOURCE), own_region(table.region)
        names = np.array([with_stratum(name, table.stratum) for name in table.names], dtype=object)
        for week, row in enumerate(table.values, table.first_week):
            if (known := ~np.isnan(row)).any():
                start = self._settings.calendar.start(week)
                counts = self._tallies.setdefault((source, week), Tally(source, week, start)).counts
                counts.setdefault(region, {}).update(zip(names[known].tolist(), row[known].tolist(), strict=True))
                self._weeks[week] += int(known.sum())

    @property
    def last_week(self) -> int | None:
        """The week that `weekcast run --final` would close."""
        tick = final_tick(self._weeks, self._settings.calendar, time.time())
        return self._settings.calendar.week_of(tick.time) if tick else None

    def counts(self) -> Counts:
        counts = Counts(self._settings.calendar, Geography(self._settings.groups))
        counts.apply(self._partial())
        return counts

    def board(self, last_week: int | None) -> Board:
        """With the weeks up to this one closed, as far as they are over. No model or detector has run yet."""
        calendar = self._settings.calendar
        if last_week is not None:
            week = min(last_week, calendar.week_of(time.time()) - 1)
            self.add([Tick(calendar.start(week), final=True)], "the clock")
        board = load_board(self._settings)
        board.apply(self._partial())
        board.closing.advance()
        return board

    def _partial(self) -> Partial:
        partial = self._counter.partial(caught_up_at=time.time())
        partial.tallies += self._tallies.values()
        return partial
