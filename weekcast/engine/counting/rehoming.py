"""Move all that was counted to the partitions where it belongs: after format 1, or for another number of them."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from msgspec import structs

from weekcast.engine.counting.contributions import Effect, contributions
from weekcast.engine.counting.counter_state import CounterState
from weekcast.engine.counting.routing import home_partitions, id_homes
from weekcast.engine.messages import Progress, Tally
from weekcast.engine.state import FORMAT_VERSION, Chunks, Layout
from weekcast.schemas.settings import Settings


def rehome(
    settings: Settings, stored: Sequence[Chunks], partitions: int, same_topic: bool = False
) -> list[CounterState]:
    """New states for the `stored` ones of all partitions, of which one at least must have a layout.

    An id that several partitions counted is counted once. Each new state is in a later epoch, and at offset 0 unless it
    goes on reading the `same_topic`. Send its `partial()`, which replaces what the board has from that partition, and
    store its `changes()`, which are all of it.
    """
    found = next(filter(None, map(Layout.stored, stored)))
    layout = Layout(settings.calendar.value, len(stored), found.key_fingerprint, FORMAT_VERSION)
    old = [CounterState(settings, layout, partition, chunks) for partition, chunks in enumerate(stored)]
    layout = structs.replace(layout, partitions=partitions)
    new = [CounterState(settings, layout, partition, {}) for partition in range(partitions)]

    _move_progress([state.progress for state in old], new, same_topic)
    _move_texts(old, new)
    _withdraw_reports(old, new)
    for state in old:
        state.series.move_to(lambda key: new[home_partitions([key.encode()], partitions)[0]].series)
        state.officials.move_to(lambda key: new[home_partitions([key.encode()], partitions)[0]].officials)
    for state in new:
        state.resend_all()
    return new


def _move_progress(old: list[Progress], new: list[CounterState], same_topic: bool) -> None:
    for state in new:
        progress, share = state.progress, old[state.partition :: len(new)]
        progress.epoch = 1 + max(one.epoch for one in old)
        progress.offset = share[0].offset if same_topic else 0
        progress.arrived = min(one.arrived for one in old)
        progress.through = min(one.through for one in old)
        progress.tick = max((one.tick for one in old if one.tick is not None), default=None)
        progress.final_week = max((one.final_week for one in old if one.final_week is not None), default=None)
        progress.rejected = dict(sum((Counter(one.rejected) for one in share), Counter[str]()))


def _move_texts(old: list[CounterState], new: list[CounterState]) -> None:
    """Tallies are counted anew from the ids. A week that any partition has forgotten keeps its tallies, and no ids."""
    forgotten = {bucket for state in old for bucket in state.seen.forgotten()}
    for state in old:
        for bucket, tally in state.texts.tallies.items():
            for into in [new[state.partition % len(new)]] if bucket in forgotten else new:
                blank = Tally(*bucket, tally.newest, forgotten=bucket in forgotten, vocabulary=tally.vocabulary)
                own = into.texts.tallies.get(bucket, blank)
                own.newest, own.vocabulary = max(own.newest, tally.newest), min(own.vocabulary, tally.vocabulary)
                own.redefined = sorted({*own.redefined, *tally.redefined})
                into.texts.tallies.put(bucket, own)
                for region, counts in tally.counts.items() if bucket in forgotten else ():
                    own.counts[region] = dict(Counter(own.counts.get(region)) + Counter(counts))
        keys, codes = state.seen.rows()
        everything = contributions([Effect(entry) for entry in state.seen.entries], keys, 0.0, codes)
        is_kept = np.array([entry[:2] not in forgotten for entry in state.seen.entries], bool)[codes]
        homes = id_homes(keys, len(new))
        for into in new:
            if (chosen := is_kept & (homes == into.partition)).any():
                into.texts.claim(everything.where(chosen), 0.0)
            into.seen.adopt_retention(state.seen, forgotten)
            for source, definitions in state.texts.definitions.items():
                into.texts.definitions.put(source, definitions)


def _withdraw_reports(old: list[CounterState], new: list[CounterState]) -> None:
    """Those of posts that one partition had counted, and another had seen deleted or edited."""
    for state in old:
        keys, codes = state.seen.rows()
        reported = np.array([entry.reported for entry in state.seen.entries], bool)[codes]
        columns = (keys[reported], codes[reported], id_homes(keys[reported], len(new)))
        for key, code, home in zip(*(column.tolist() for column in columns), strict=True):
            if (entry := new[home].seen.find(key)) and not entry.reported:
                new[home].texts.withdraw_report(key, state.seen.entries[code].week)
