import csv
import gzip
import json

import pytest

from tests.events import post

LINES = [json.dumps(post(1, "I woke up with a fever", region="US-CA")), "", "{broken", json.dumps(post(2))]
CLEAN = "\n".join(LINES).encode()


def table(result):
    return {tuple(row[:4]): row[4] for row in csv.reader(result.stdout.splitlines())}


def test_counts_reports_bad_lines_and_counts_the_rest(weekcast):
    result = weekcast("counts", "-", input=CLEAN)
    assert table(result)["2024-W01", "US", "post", "fever"] == "1"
    assert table(result)["2024-W01", "all", "post", "all"] == "2"
    assert "standard input, line 3: broken JSON" in result.stderr


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(CLEAN),
        b"\xef\xbb\xbf" + CLEAN.replace(b"\n", b"\r\n"),
        json.dumps([json.loads(LINES[0]), json.loads(LINES[3])], indent=2).encode(),
        b"[broken\n" + CLEAN,
        b"x" * 3_000_000 + b"\n" + CLEAN,
    ],
    ids=["gzip", "windows", "array", "not an array", "long line"],
)
def test_other_ways_to_save_the_file_count_the_same(weekcast, tmp_path, content):
    (tmp_path / "events").write_bytes(content)
    assert weekcast("counts", tmp_path / "events").stdout == weekcast("counts", "-", input=CLEAN).stdout


@pytest.mark.parametrize("command", ["counts", "tag"])
@pytest.mark.parametrize(
    ("content", "message"),
    [(b"", "it is empty"), (b"week,value\n1,2\n", "line 1: broken JSON"), (gzip.compress(CLEAN)[:-9], "cut short")],
)
def test_a_useless_or_damaged_file_fails_with_the_cause(weekcast, tmp_path, command, content, message):
    (tmp_path / "events").write_bytes(content)
    assert message in weekcast(command, tmp_path / "events", exit_code=1).stderr


def test_tag_gives_a_line_per_post_in_order(weekcast):
    first, second = map(json.loads, weekcast("tag", "-", input=CLEAN).stdout.splitlines())
    assert (first["id"], first["lang"], first["country"], first["illness_report"]) == ("1", "en", "US", True)
    assert first["mentions"] == [{"concept": "fever", "type": "symptom", "start": 17, "end": 22, "negated": False}]
    assert (second["country"], second["mentions"]) == (None, [])


def test_tag_gives_articles_their_disease_cases_and_deaths_in_order_with_the_posts(weekcast):
    news = {
        "type": "news",
        "id": "n",
        "time": "2024-01-03",
        "title": "Cholera in Zambia",
        "text": "Of 90 cases, 4 died.",
    }
    events = [post(1), news, post(2), news | {"id": "m", "title": None, "text": "A new bridge", "region": "FR"}]
    lines = list(map(json.loads, weekcast("tag", "-", input="\n".join(map(json.dumps, events))).stdout.splitlines()))
    assert [line["id"] for line in lines] == ["1", "n", "2", "m"]
    fields = ("lang", "country", "disease", "cases", "deaths")
    assert [[line[field] for field in fields] for line in lines[1::2]] == [
        ["en", "ZM", "cholera", 90, 4],
        ["en", "FR", None, None, None],
    ]
    assert lines[1]["mentions"] == [{"concept": "cholera", "type": "disease", "start": 0, "end": 7, "negated": False}]
