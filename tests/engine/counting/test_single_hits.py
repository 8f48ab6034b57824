import msgspec

from tests.events import view
from tests.pipeline import NOW, Pipeline
from weekcast.engine.counting.intake import Batch
from weekcast.schemas.codec import encode
from weekcast.schemas.weeks import Calendar

WEEK = Calendar.ISO.week_of(NOW)
START = Calendar.ISO.start(WEEK)


def test_a_steady_stream_on_a_full_week_writes_little_and_loses_nothing():
    pipeline = Pipeline()
    pipeline.send([view(START + hour * 3_600, page=str(page)) for hour in range(20) for page in range(300)])
    counter, written = pipeline.counters[0], 0
    for second in range(120):
        now, hits = pipeline.now + second, [encode(view(NOW, page=str((second * 4 + i) % 300))) for i in range(4)]
        counter.feed(Batch(hits, range(counter.next_offset, counter.next_offset + 4), [now] * 4, "events"))
        pipeline.board.apply(partial := counter.partial(now, thrifty=True))
        changes = counter.changes() if second % 10 == 9 else {}
        written += len(partial.encode()) + sum(len(chunk or b"") for chunk in changes.values())
        pipeline.store(0, changes)
    assert written < 120 * 1_000

    pipeline.store("board", pipeline.board.changes())
    pipeline.restart()
    pipeline.board.apply(pipeline.counters[0].partial(now + 10, thrifty=True))
    assert sum(pipeline.board.counts.week("pageview/it.wikipedia", WEEK)["all"].values()) == 6_000 + 480


def test_hits_that_format_1_keeps_among_the_slots_go_on_adding_up():
    pipeline = Pipeline()
    slots = {("", "Febbre"): {168 + 30: (5.0, NOW)}}
    pipeline.store(0, {f'series/["pageview/it.wikipedia",{WEEK}]': msgspec.msgpack.encode([START + 30 * 3_600, slots])})
    for expected in (6, 7):
        pipeline.restart()
        pipeline.send([view(START + 30 * 3_600)])
        (tally,) = pipeline.board.counts.tallies("pageview/it.wikipedia", WEEK)
        assert (tally.counts, tally.daily) == ({"": {"Febbre": expected}}, {"Febbre": [0, expected, 0, 0, 0, 0, 0]})
