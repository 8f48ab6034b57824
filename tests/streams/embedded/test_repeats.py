from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from weekcast.connectors.files import display_name
from weekcast.engine.counting.intake import Batch
from weekcast.streams.embedded import repeats
from weekcast.streams.embedded.repeats import Repeats

lines = st.lists(st.sampled_from([b"a", b"b"]), min_size=1, max_size=30)
sizes = st.integers(1, 8)


def read(stored, records, size, name="file"):
    """The records that are new, after a restart."""
    spans = [range(start, min(start + size, len(records))) for start in range(0, len(records), size)]
    batches = [Batch([records[i] for i in span], span, [0.0] * len(span), name, True) for span in spans]
    parts = list(Repeats(stored).split(batches))
    assert sorted(line for part in parts for line in part.batch.positions) == list(range(len(records)))
    for part in parts:
        stored |= part.notes or {}
    return [record for part in parts if part.notes is not None for record in part.batch.records]


@given(lines, lines, sizes, sizes, sizes)
def test_a_file_is_new_only_where_it_has_grown_however_it_is_batched(monkeypatch, start, more, a, b, c):
    monkeypatch.setattr(repeats, "_STRETCH_RECORDS", 5)
    stored = {}
    assert read(stored, start, a) == start
    assert read(stored, start + more, b) == more
    assert read(stored, start, c) == read(stored, start + more, c) == []


def test_a_long_pipe_leaves_few_stretches_and_is_still_known(monkeypatch):
    for name, value in {"_STRETCH_RECORDS": 5, "_PIPE_STRETCHES": 10, "_LONG_STRETCH_RECORDS": 500}.items():
        monkeypatch.setattr(repeats, name, value)
    stored, log, pipe = {}, [b"%d" % number for number in range(2_000)], display_name(Path("-"))
    read(stored, log[:1_900], 5, pipe)
    assert sum(name.startswith("read/") for name in stored) == 10 + 4
    assert read(stored, log, 7, pipe) == log[1_900:]


def test_another_file_with_the_same_first_lines_is_new():
    stored = {}
    read(stored, [b"a", b"a", b"b"], 2)
    assert read(stored, [b"a", b"a", b"c"], 2) == [b"a", b"a", b"c"]
    assert read(stored, [b"a", b"a", b"b"], 1) == []


def hit(number):
    return b'{"type":"pageview","time":"2024-01-03","project":"it.wikipedia","page":"%d"}' % number


@given(sizes, sizes)
def test_single_hits_that_two_files_begin_with_count_for_each(monkeypatch, a, b):
    monkeypatch.setattr(repeats, "_STRETCH_RECORDS", 5)
    for shared, own in (([hit(1)], []), ([hit(number) for number in range(30)], [hit(99)])):
        stored, one, other = {}, [*shared, *own], [*shared, hit(100)]
        read(stored, one, a, "one")
        assert read(stored, other, b, "other") == other
        assert read(stored, [*other, hit(101)], a, "other") == [hit(101)]
        assert read(stored, one, b, "copy") == read(stored, other, a, "copy") == []


def test_a_longer_copy_of_a_log_under_another_name_adds_only_the_rest():
    stored, log = {}, [hit(number) for number in range(30)]
    read(stored, log[:20], 7, "monday")
    assert read(stored, log, 7, "tuesday") == log[20:]


def test_other_events_that_two_files_begin_with_are_not_counted_again():
    stored = {}
    read(stored, [b'{"type":"signal"}', hit(1)], 7, "one")
    assert read(stored, [b'{"type":"signal"}', hit(1), hit(2)], 7, "other") == [hit(1), hit(2)]
