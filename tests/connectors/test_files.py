import errno
import os

import pytest

from weekcast.connectors.files import write_whole
from weekcast.schemas.errors import WeekcastError


def test_a_failed_write_keeps_the_old_file_and_leaves_no_draft(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    write_whole(path := tmp_path / "lexicon.csv", b"old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match=r"No space.*lexicon\.csv"):
        write_whole(path, b"new")
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], b"old")


def test_a_pipe_is_not_replaced_by_a_file(tmp_path):
    os.mkfifo(path := tmp_path / "pipe")
    with pytest.raises(WeekcastError, match="ordinary file"):
        write_whole(path, b"new")
    assert path.is_fifo()
