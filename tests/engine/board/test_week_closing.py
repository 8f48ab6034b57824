import pytest

from tests.events import official, post, signal, tick, view
from tests.pipeline import NOW, Pipeline
from weekcast.schemas.weeks import Calendar

ISO = Calendar.ISO
WEEK_1 = [post(1, time="2024-01-03"), view("2024-01-03", 5, "day")]


def closed(events, partitions=1):
    pipeline = Pipeline(partitions=partitions)
    pipeline.send(events)
    return ISO.label(pipeline.board.closing.closed)


@pytest.mark.parametrize("partitions", [1, 3])
@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ([], "2023-W52"),
        ([post(2, time="2024-01-08T01:00:00Z")], "2023-W52"),
        ([post(2, time="2024-01-08T01:00:00Z"), view("2024-01-08", 5, "day")], "2024-W01"),
        ([tick("2024-01-09T11:59:00Z")], "2023-W52"),
        ([tick("2024-01-09T12:00:00Z")], "2024-W01"),
        ([tick("2024-01-01", final=True)], "2024-W01"),
        ([tick("2024-03-06")], "2024-W09"),
        ([post(2, time="2024-06-05")] * 5, "2023-W52"),
        ([post(i, time="2024-06-05") for i in (2, 3, 4)], "2024-W22"),
    ],
)
def test_when_a_week_closes(more, expected, partitions):
    assert closed(WEEK_1 + more, partitions) == expected


def test_undated_figures_show_only_that_their_week_is_over():
    assert closed([official("2024-W01", 1), official("2024-W02", 2)]) == "2024-W02"
    assert closed([official("2024-W01", 1), post(1, time="2024-01-10")]) == "2024-W01"


def test_a_source_that_turns_up_late_reopens_the_week_it_is_still_in():
    pipeline = Pipeline()
    pipeline.send([post(1, time="2024-01-03"), post(2, time="2024-01-08")])
    assert pipeline.board.closing.closed == ISO.parse("2024-W01")
    pipeline.send([view("2024-01-05", 5, "day")])
    assert pipeline.board.closing.closed == ISO.parse("2023-W52")


def test_a_slow_partition_holds_a_week_open_and_an_idle_one_does_not():
    pipeline = Pipeline(partitions=2)
    pipeline.send([signal("2024-W01", 1)])
    pipeline.append([tick("2024-01-20")])
    pipeline.read(0, 10)
    pipeline.send_partial(0, pipeline.now + 30)
    pipeline.board.update()
    assert (pipeline.board.closing.closed, pipeline.board.closing.settled) == (ISO.parse("2023-W52"), False)
    pipeline.send_partial(1, pipeline.now + 30)
    pipeline.board.update()
    assert (pipeline.board.closing.closed, pipeline.board.closing.settled) == (ISO.parse("2024-W02"), True)


def test_history_is_not_live_but_recent_events_are():
    pipeline = Pipeline()
    pipeline.send(WEEK_1)
    assert not pipeline.board.closing.live
    pipeline.send([post(f"new{i}", time=NOW - i) for i in range(3)])
    assert pipeline.board.closing.live
