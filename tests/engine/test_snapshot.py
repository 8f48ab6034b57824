"""A copy of a running deployment, taken at any moment and laid out on any partitions, goes on as the original does."""

from functools import cache, partial

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.events import official, post, signal, view
from tests.pipeline import Pipeline
from weekcast.connectors.engines import load_board, load_text_tools
from weekcast.engine.counting.counter import Counter
from weekcast.engine.counting.intake import Batch
from weekcast.engine.snapshot import Snapshot, disagreements, laid_out, settle
from weekcast.schemas.settings import Settings

SETTINGS = Settings()
TOOLS = cache(lambda: load_text_tools(SETTINGS))
FIRST = [
    *(post(i, f"I have had a fever for {i} days, {'really ' * i}", region="IT") for i in range(12)),
    *(view("2024-01-03T10:00:00Z", page=f"page{i % 3}", id=i if i % 2 else None) for i in range(8)),
    signal("2024-W01", 3),
    official("2024-W01", 5),
]
LATER = [*FIRST[:6], FIRST[13], {"type": "delete", "id": "7"}, post("new"), official("2024-W01", 6, "2024-01-20")]


def pipeline_on(partitions):
    pipeline = Pipeline(SETTINGS, partitions)
    pipeline._tools = TOOLS
    pipeline.restart()
    return pipeline


def state(pipeline):
    figures = pipeline.board.figures
    return pipeline.counts(), [figures.issues(series) for series in figures.series()]


@cache
def undisturbed():
    pipeline = pipeline_on(1)
    pipeline.send(FIRST, revise=False)
    pipeline.send(LATER, revise=False)
    return state(pipeline)


@settings(max_examples=25)
@given(
    st.integers(1, 3), st.integers(1, 4), st.lists(st.tuples(st.integers(0, 2), st.integers(1, 6), st.integers(0, 3)))
)
def test_a_snapshot_of_any_moment_goes_on_exactly(before, after, steps):
    running = pipeline_on(before)
    running.append(FIRST)
    for partition, records, stores in steps:
        running.read(partition := partition % before, records)
        running.send_partial(partition)
        if stores & 1:
            running.store(partition, running.counters[partition].changes())
        if stores & 2:
            running.store("board", running.board.changes())
    running.store("board", running.board.changes())

    def new_counter(partition, chunks):
        return Counter(SETTINGS, b"secret", TOOLS, partition, before, chunks)

    new_board, counters = partial(load_board, SETTINGS), [running.stores[partition] for partition in range(before)]
    logs = [
        [Batch([row[0] for row in log], range(len(log)), [row[1] for row in log], "events")] for log in running.logs
    ]
    snapshot = settle(Snapshot(counters, running.stores["board"]), new_counter, new_board, [], logs)
    moved = laid_out(snapshot, SETTINGS, new_board, after)

    restored = pipeline_on(after)
    restored.stores, restored.now = {"board": moved.board, **dict(enumerate(moved.counters))}, running.now + 60
    restored.restart()
    restored.send(LATER, revise=False)
    assert state(restored) == undisturbed()
    assert sorted(restored.board.closing.progress) == list(range(after))


def test_counts_that_the_board_never_got_are_noticed():
    pipeline = pipeline_on(2)
    pipeline.send([post("early", time="2023-01-03")], revise=False)
    counters = [pipeline.stores[0], pipeline.stores[1]]
    assert disagreements(SETTINGS, counters, pipeline.board) == []

    pipeline.append([*FIRST[:12], *FIRST[-2:]])
    for partition in (0, 1, 0, 1):
        pipeline.read(partition, 100)
        pipeline.counters[partition].partial()  # It is lost on the way.
    pipeline.send([], revise=False)
    counters = [pipeline.stores[0], pipeline.stores[1]]
    assert disagreements(SETTINGS, counters, pipeline.board) == ["ili in IT", "post", "signal/trends"]
