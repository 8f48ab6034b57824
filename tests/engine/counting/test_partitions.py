"""Counts are those of one partition, however the events were keyed, forwarded or moved."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.engine.counting.test_counter import FEVER, W1, mixed_events
from tests.events import official, post, signal, view
from tests.pipeline import Pipeline
from weekcast.connectors.engines import load_board
from weekcast.engine.counting.counter import Counter
from weekcast.engine.counting.rehoming import rehome
from weekcast.schemas import limits
from weekcast.schemas.settings import Settings
from weekcast.schemas.times import WEEK_SECONDS

HIT = view("2024-01-03T10:00:00Z")


def total(pipeline, source="post", region="all"):
    return pipeline.counts().get((W1, region, source, "all"), 0)


def anonymous(event):
    return {name: value for name, value in event.items() if name != "author"}


@pytest.mark.parametrize("partitions", [1, 4])
def test_an_id_is_one_post_with_or_without_its_author(partitions):
    pipeline, posts = Pipeline(partitions=partitions), [post(i) for i in range(200)]
    pipeline.send([*posts, *map(anonymous, posts[::-1])], revise=False)
    assert total(pipeline) == 200
    pipeline = Pipeline(partitions=partitions)
    deletes = [{"type": "delete", "id": one["id"], "author": one["author"]} for one in posts[::-1]]
    pipeline.send([*map(anonymous, posts), *deletes], revise=False)
    assert total(pipeline) == 0


@pytest.mark.parametrize("partitions", [1, 4])
def test_an_id_is_one_hit_whatever_its_page(partitions):
    pipeline = Pipeline(partitions=partitions)
    pipeline.send([HIT | {"id": str(i % 10), "page": str(i)} for i in range(50)], revise=False)
    assert total(pipeline, "pageview") == 10


def test_forwards_hold_no_id_author_or_text():
    pipeline = Pipeline(partitions=2)
    pipeline.send([post(f"post-4711-{i}", FEVER, author="somebody") for i in range(10)], revise=False)
    forwards = [record for log in pipeline.logs for record, _ in log if b"forwarded" in record]
    assert len(forwards) == 2
    unpacked = repr([pipeline.counters[0]._forwarding.receive(record, 0) for record in forwards])
    assert "fever" in unpacked
    assert not [secret for secret in ("somebody", "post-4711", "woke") if secret in unpacked]


@pytest.mark.parametrize("partitions", [1, 3])
def test_a_copy_of_another_deployments_topic_counts_once_and_hides_nothing(partitions):
    def events(name):
        return [one for i in range(30) for one in (post(f"{name}{i}"), HIT | {"page": str(i)}, HIT | {"page": "x"})]

    old, new = Pipeline(partitions=3), Pipeline(partitions=partitions)
    old.counters = [Counter(old.settings, b"secret", old._tools, p, 3, mark="old") for p in range(3)]
    old.send([{"type": "tick", "time": 0}] * 3_000 + events("a"), revise=False)
    unmarked = b'{"type":"forwarded","origin":0,"events":[[[9999,0],1.7e9,{"type":"tick","time":0}]]}'
    new.send([record for log in old.logs for record, _ in log if b"tick" not in record] + [unmarked] * 3, revise=False)
    new.send(events("b"), revise=False)
    assert (total(new), total(new, "pageview"), new.rejected) == (60, 120, [])


@pytest.mark.parametrize("rows", ['"AAAA"', '"' + "A" * 21 + "P////8" + '"', "7"])
def test_a_damaged_forward_is_rejected(rows):
    pipeline = Pipeline(partitions=2)
    pipeline.send([b'{"type":"forwarded","origin":0,"deployment":"local","effects":"kA==","rows":%b}' % rows.encode()])
    assert [one.reason[:20] for one in pipeline.rejected] == ["bad forwarded record"]


def test_a_busy_author_or_page_takes_no_more_than_its_part_of_max_ids():
    pipeline = Pipeline(Settings(max_ids=1_000), partitions=4)
    pipeline.send([post(i, author="busy") for i in range(500)] + [HIT | {"id": str(i)} for i in range(490)])
    pipeline.send([post(f"other{i}") for i in range(10)])
    assert (total(pipeline), pipeline.rejected) == (510, [])


def test_made_up_regions_keep_out_no_real_one_and_none_for_long(monkeypatch):
    monkeypatch.setattr(limits, "REGIONS", 3)
    pipeline = Pipeline(Settings(groups={"North": ("Lombardy",)}))
    junk = [post(i, region=f"junk {i}") for i in range(5)] + [signal(W1, 1, region=f"junk {i}") for i in range(5)]
    pipeline.send(junk, revise=False)
    assert len(pipeline.rejected) == 4
    pipeline.restart()
    real = [post(region, region=region) for region in ("IT", "US-CA", "Lombardy")] + [signal(W1, 1, region="IT")]
    pipeline.send([*real, post("later", time="2024-01-10", region="Atlantis")], revise=False)
    deletes = [{"type": "delete", "id": str(id)} for id in (0, 1, 2, "IT")]
    pipeline.send([*deletes, post("after", region="Atlantis")], revise=False)
    assert len(pipeline.rejected) == 4
    assert total(pipeline, region="Atlantis") == 1


def test_a_week_does_not_close_before_its_forwards_are_counted():
    pipeline = Pipeline(partitions=2)
    pipeline.append([post(i) for i in range(20)] + [{"type": "tick", "time": "2024-01-03", "final": True}])
    ends = list(map(len, pipeline.logs))
    pipeline.now += 100
    for partition, end in enumerate(ends):  # A backlog: each has read its own records, and none that were forwarded.
        pipeline.read(partition, end)
        pipeline.counters[partition].note_forwarded(pipeline.now)
        pipeline.send_partial(partition, pipeline.now - 50)
    pipeline.board.update()
    assert pipeline.board.closing.closed is None
    pipeline.send([])
    assert (pipeline.settings.calendar.label(pipeline.board.closing.closed), total(pipeline)) == (W1, 20)


def test_posts_sent_again_restore_reports_that_the_board_never_got():
    pipeline, posts = Pipeline(partitions=2), [post(i, f"{FEVER} at {i}") for i in range(6)]
    pipeline.send(posts)
    expected, pipeline.board = pipeline.counts(), load_board(pipeline.settings, 2)
    for counter in pipeline.counters:
        counter.resend_all()
    pipeline.send(posts)
    assert pipeline.counts() == expected


def moved(old, partitions):
    """A pipeline on a new topic. Its board is the old one's if the number of partitions allows."""
    new = Pipeline(old.settings, partitions)
    new.now = old.now
    states = rehome(old.settings, [old.stores[partition] for partition in range(old.partitions)], partitions)
    if partitions == old.partitions:
        new.board.load(old.stores["board"])
        new.stores["board"] = old.stores["board"]
    for state in states:
        new.board.apply(state.partial())
        new.store(state.partition, state.changes())
    new.store("board", new.board.changes())
    new.restart()
    return new


def picture(pipeline, ill):
    figures = pipeline.board.figures
    counts = {key: count for key, count in pipeline.counts().items() if ill or not key[3].endswith(":ill")}
    return counts, [figures.issues(series) for series in figures.series()]


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.integers(1, 3), st.integers(1, 3))
def test_counts_that_were_moved_go_on_as_before(seed, before, after):
    events = mixed_events(draw := random.Random(seed)) + [HIT | {"id": str(i)} for i in range(5)]
    events += [one for r in "ABCD" for one in (official(W1, 1, "2024-01-09", r), signal(W1, 1, name=r))]
    draw.shuffle(events)
    later = events[30:] + [one for one in events[:30] if "id" in one]
    expected, old = Pipeline(), Pipeline(partitions=before)
    for pipeline in (expected, old):
        pipeline.send(events[:30], revise=False)
    new = moved(old, after)
    assert picture(new, before == after) == picture(expected, before == after)
    for pipeline in (expected, new):
        pipeline.send(later, revise=False)
    assert picture(new, ill=True) == picture(expected, ill=True) or before != after
    assert picture(new, ill=False) == picture(expected, ill=False)


def test_moving_counts_an_id_once_that_several_partitions_had_and_keeps_forgotten_weeks():
    """Format 1 had such ids. Here each partition is a deployment of its own, with the same key."""
    one, other, old = Pipeline(), Pipeline(), Pipeline(partitions=2)
    for pipeline in (one, other):
        pipeline.send([post(f"old{id(pipeline)}", time="2023-01-04")])
        pipeline.now += 9 * WEEK_SECONDS
    one.send([{"type": "delete", "id": "2"}, post(1)])
    other.send([post(1), post(2, FEVER)])
    old.send([])
    for partition, part in enumerate((one, other)):
        old.stores[partition] = {name: chunk for name, chunk in part.stores[0].items() if name != "progress/0"} | {
            "layout": old.stores[partition]["layout"]
        }
    old.stores["board"] = {name: chunk for name, chunk in other.stores["board"].items() if name != "layout"}
    new = moved(old, 2)
    new.send([post("again", time="2023-01-04")])
    assert new.counts() == {("2023-W01", "all", "post", "all"): 2, (W1, "all", "post", "all"): 1}
    assert len(new.rejected) == 1
