from hypothesis import given
from hypothesis import strategies as st

from tests.events import signal, view
from tests.pipeline import Pipeline

WEEKS = st.sampled_from(["2024-W01", "2024-W02"])
DAYS = st.sampled_from(["2024-01-01", "2024-01-03", "2024-01-09"])
EVENT = st.one_of(
    st.builds(signal, WEEKS, st.just(0), region=st.sampled_from(["IT", None]), stratum=st.sampled_from(["0-4", None])),
    st.builds(view, DAYS, period=st.sampled_from(["day", "hour"]), page=st.sampled_from(["A", "B"])),
)


def imported(events, number):
    """Each import has values of its own."""
    return [one | {"imported": number, "value" if one["type"] == "signal" else "views": number} for one in events]


def undo(number):
    names = [("signal/trends", "flu"), ("pageview/it.wikipedia", "A"), ("pageview/it.wikipedia", "B")]
    names += [("news", "a"), ("news", "b")]
    return [{"type": "undo", "imported": number, "source": source, "name": name} for source, name in names]


def article(id, **more):
    return {"type": "news", "id": id, "time": "2024-01-03", "text": "Cholera in Haiti"} | more


def picture(pipeline):
    counts = pipeline.board.counts
    assert not pipeline.rejected
    return list(counts.rows()), {source: weeks for source, weeks in counts.activity.items() if weeks}


@given(
    st.lists(st.lists(EVENT, max_size=4), min_size=3, max_size=3), st.permutations([1, 2, 3]), st.sampled_from([1, 3])
)
def test_undoing_in_any_order_gives_the_counts_of_never_having_imported(files, order, partitions):
    pipeline, standing = Pipeline(partitions=partitions), dict(enumerate(files, 1))
    for number, events in standing.items():
        pipeline.send(imported(events, number), revise=False)
    for number in order:
        pipeline.restart()
        pipeline.send(undo(number) * 2, revise=False)
        del standing[number]
        expected = Pipeline()
        expected.send([one for n, events in standing.items() for one in imported(events, n)], revise=False)
        assert picture(pipeline) == picture(expected)


def test_a_value_that_a_feed_has_sent_since_stays():
    pipeline = Pipeline()
    pipeline.send([signal("2024-W01", 5, imported=1), signal("2024-W01", 7), *undo(1)], revise=False)
    assert pipeline.board.counts.week("signal/trends", pipeline.settings.calendar.parse("2024-W01"))["all"] == {
        "flu": 7
    }


def test_only_the_articles_that_the_import_brought_go_and_they_may_come_again():
    pipeline, one, both = Pipeline(), Pipeline(), Pipeline()
    one.send([article("a")]), both.send([article("a"), article("b")])
    pipeline.send([article("a"), article("a", imported=1), article("b", imported=1), *undo(1), *undo(1)])
    assert picture(pipeline) == picture(one)
    pipeline.send([article("b", imported=2), *undo(2), article("b", imported=3), article("b")])
    assert picture(pipeline) == picture(both)
