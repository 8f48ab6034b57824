import numpy as np
import pytest

from weekcast.text.cache import cached_arrays


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "weekcast"


def fetch(value, source=b"source"):
    return cached_arrays("numbers", [source], lambda: {"a": np.full(500, value)})["a"][-1]


def test_an_entry_is_reused_until_its_source_changes(folder, tmp_path):
    source = tmp_path / "terms.txt"
    source.write_text("one")
    assert (fetch(1, source), fetch(2, source)) == (1, 1)
    source.write_text("two")
    assert fetch(3, source) == 3


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda good: good[:900], lambda good: good[:900] + b"\xff" + good[901:], lambda _: b"text"],
)
def test_a_damaged_entry_is_built_again(folder, damage):
    fetch(1)
    [entry] = folder.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert (fetch(2), fetch(3)) == (2, 2)


def test_it_works_without_a_folder_that_can_be_written(folder):
    folder.write_text("a file is in the way")
    assert (fetch(1), fetch(2)) == (1, 2)


def test_old_versions_do_not_pile_up(folder):
    for version in range(10):
        fetch(version, bytes([version]))
    assert len(list(folder.iterdir())) == 4
