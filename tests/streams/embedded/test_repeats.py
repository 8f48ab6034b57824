from hypothesis import given
from hypothesis import strategies as st

from weekcast.engine.counting.intake import Batch
from weekcast.streams.embedded import repeats
from weekcast.streams.embedded.repeats import Repeats

lines = st.lists(st.sampled_from([b"a", b"b"]), min_size=1, max_size=30)
sizes = st.integers(1, 8)


def read(stored, records, size):
    """The records that are new, after a restart."""
    spans = [range(start, min(start + size, len(records))) for start in range(0, len(records), size)]
    batches = [Batch([records[i] for i in span], span, [0.0] * len(span), "file", True) for span in spans]
    parts = list(Repeats(stored).split(batches))
    assert [record for part in parts for record in part.batch.records] == records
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


def test_another_file_with_the_same_first_lines_is_new():
    stored = {}
    read(stored, [b"a", b"a", b"b"], 2)
    assert read(stored, [b"a", b"a", b"c"], 2) == [b"a", b"a", b"c"]
    assert read(stored, [b"a", b"a", b"b"], 1) == []
