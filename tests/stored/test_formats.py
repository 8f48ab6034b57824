"""What a released version stored must open in every later one. Add an archive for each new format, and keep the old.

Each is the folder of a run over `simulate(weeks=30, posts_per_week=20)`.
"""

import csv
import json
import tarfile
from pathlib import Path

import pytest

from tests.events import official, post


@pytest.mark.parametrize("archive", sorted(Path(__file__).parent.glob("folder-format-*")), ids=lambda path: path.name)
def test_a_stored_folder_opens_whole_and_goes_on(archive, tmp_path, weekcast):
    with tarfile.open(archive) as stored:
        for member in stored:
            (tmp_path / member.name).write_bytes(stored.extractfile(member).read())
    before = (tmp_path / "nowcasts.jsonl").read_text().splitlines()

    events = [post("p29-0", time="2022-03-01"), post("new", time="2022-03-08")]
    events.append(official("2022-W08", 9.5, "2022-03-08", "GB") | {"target": "simulated-flu"})
    weekcast("run", "-", "--out", tmp_path, input="\n".join(map(json.dumps, events)))

    rows = csv.DictReader(weekcast("export", "counts", "--state", tmp_path).stdout.splitlines())
    totals = [row["count"] for row in rows if (row["region"], row["source"], row["signal"]) == ("all", "post", "all")]
    assert totals == ["20"] * 30 + ["1"]
    after = (tmp_path / "nowcasts.jsonl").read_text().splitlines()
    assert after[: len(before)] == before
    assert len({json.loads(line)["id"] for line in after}) == len(after) > len(before)
