import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.events import post
from weekcast.connectors.formats import event_files
from weekcast.connectors.formats.event_files import read_batches
from weekcast.schemas import limits
from weekcast.schemas.errors import WeekcastError

_ENCODINGS = st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])
POSTS = [post(i, "x" * 1000) for i in range(1500)]


def records(path):
    return [pair for batch in read_batches(path) for pair in zip(batch.positions, batch.records, strict=True)]


@pytest.mark.parametrize("indent", [None, 0, 2])
def test_an_array_larger_than_a_record_is_read_item_by_item(tmp_path, indent):
    (path := tmp_path / "events.json").write_text(json.dumps(POSTS, indent=indent))
    assert [json.loads(record) for _, record in records(path)] == POSTS


@pytest.mark.parametrize("indent", [None, 2])
def test_an_array_over_the_limit_is_refused(tmp_path, monkeypatch, indent):
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 1_200_000)
    (path := tmp_path / "events.json").write_text(json.dumps(POSTS, indent=indent))
    with pytest.raises(WeekcastError, match="over the limit of 1,200,000 bytes for one JSON document"):
        records(path)


def test_a_bad_first_line_does_not_make_a_file_a_document(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 1000)
    (path := tmp_path / "events.jsonl").write_text("\n".join(["[1, 2]", *map(json.dumps, POSTS)]))
    assert len(records(path)) == len(POSTS) + 1


def test_an_endless_line_is_cut_and_its_neighbour_kept(tmp_path):
    (path := tmp_path / "events.gz").write_bytes(gzip.compress(b"x" * 30_000_000 + b"\n{}", compresslevel=1))
    (_, long), neighbour = records(path)
    assert limits.RECORD_BYTES < len(long) < 4 * limits.RECORD_BYTES
    assert neighbour == (2, b"{}")


@given(st.lists(st.text("aé😷 ", max_size=9), max_size=9), st.integers(1, 12), st.sampled_from("\n\r"), _ENCODINGS)
def test_lines_do_not_depend_on_how_the_file_is_read(tmp_path, monkeypatch, lines, block, end, encoding):
    monkeypatch.setattr(event_files, "_BLOCK_BYTES", block)
    (path := tmp_path / "events.jsonl").write_bytes(end.join(lines).encode(encoding))
    assert records(path) == [(number, line.encode()) for number, line in enumerate(lines, 1) if line.strip()]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-8-sig"])
@pytest.mark.parametrize("end", ["\r", "\r\n"])
def test_files_from_windows_and_old_macs_give_the_same_events(tmp_path, encoding, end):
    posts = [post(1, "fièvre 😷"), post(2)]
    for text in ("\n".join(json.dumps(one, ensure_ascii=False) for one in posts), json.dumps(posts, indent=1)):
        (path := tmp_path / "events").write_bytes(text.replace("\n", end).encode(encoding))
        assert [(line, json.loads(record)) for line, record in records(path)] == list(enumerate(posts, 1))


def test_bad_bytes_spoil_one_line_of_utf8_and_cut_utf16_is_named(tmp_path):
    (path := tmp_path / "events").write_bytes(b'{"a":"\xe9"}\n{}\n')
    assert records(path) == [(1, b'{"a":"\xe9"}'), (2, b"{}")]
    path.write_bytes("{}\n{}".encode("utf-16")[:-1])
    with pytest.raises(WeekcastError, match="UTF-16 text is cut short"):
        records(path)
