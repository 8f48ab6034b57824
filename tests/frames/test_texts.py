import io
import json

import pandas as pd
import polars as pl
import pytest

import weekcast as wc

POSTS = [
    {"id": "a", "time": "2024-01-03T12:00:00Z", "text": "I woke up with a fever and a cough", "location": "London, UK"},
    {"id": "b", "time": "2024-01-07T23:30:00-05:00", "text": "Tengo fiebre y me duele la cabeza", "author": "x"},
    {"id": "c", "time": "2024-01-09T08:00:00Z", "text": "What a lovely morning it is", "region": "US-TX"},
    {"type": "news", "id": "d", "time": "2024-01-09T08:00:00Z", "text": "Kenya has reported 40 cases of cholera."},
]
FRAME = pd.DataFrame(POSTS).assign(time=lambda frame: pd.to_datetime(frame.time, utc=True), likes=3)


@pytest.fixture
def path(tmp_path):
    (tmp_path / "posts.jsonl").write_text("".join(json.dumps({"type": "post"} | one) + "\n" for one in POSTS))
    return tmp_path / "posts.jsonl"


def test_tag_gives_the_commands_lines(weekcast, path):
    lines = list(map(json.loads, weekcast("tag", path).stdout.splitlines()))
    for found in (wc.tag(pl.from_pandas(FRAME)), wc.tag(path, library="polars")):
        assert [{name: row[name] for name in line} for row, line in zip(found.to_dicts(), lines, strict=True)] == lines
    found = wc.tag(FRAME.rename(columns={"text": "Body"}), map={"text": "body"})
    assert found.mentions.tolist() == [line["mentions"] for line in lines] and found.cases[3] == 40


def test_counts_gives_the_commands_table(weekcast, path):
    expected = pd.read_csv(io.StringIO(weekcast("counts", path, "--calendar", "mmwr").stdout))
    found = wc.counts(FRAME, calendar="mmwr")
    pd.testing.assert_frame_equal(found, expected)
    assert "post: fever" in found._repr_html_()


def test_a_bad_row_is_skipped_with_a_warning_and_half_an_emoji_is_not_one(caplog):
    found = wc.tag(pd.Series(["I have a fever", None, "so ill \ud83d"], dtype=object))
    assert found.id.tolist() == ["0", "2"]
    assert "posts, line 2: " in caplog.text and "1 bad record skipped" in caplog.text


@pytest.mark.parametrize(
    ("posts", "cause"),
    [
        (FRAME.drop(columns="time"), "no column is headed `time`"),
        (FRAME.assign(time="yesterday"), "posts has no usable record"),
        ("absent.jsonl", "No such file"),
    ],
)
def test_mistakes_are_named(posts, cause):
    with pytest.raises(wc.WeekcastError, match=cause):
        wc.counts(posts)
