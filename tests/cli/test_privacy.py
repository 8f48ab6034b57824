import json

from tests.events import official, post

SECRET = "canary"


def test_nothing_that_a_run_leaves_or_says_holds_a_post_or_its_author(weekcast, tmp_path):
    own = {"location": f"{SECRET} street, Austin, Texas"}
    quiet = [post(f"{SECRET}{i}", f"Hello {SECRET}", f"2024-01-{1 + i % 28:02}", **own) for i in range(400)]
    text = f"I have joint pain, red eyes and a nosebleed, @{SECRET}, day"
    ill = [post(f"ill{SECRET}{i}", f"{text} {i}", "2024-01-30", **own) for i in range(40)]
    bad = [ill[0] | {field: value} for field in ("type", "time", "coordinates") for value in (text, ill[1])]
    lines = [*map(json.dumps, [*quiet, *ill, *bad, official("2024-W01", 1)]), text, json.dumps(ill[0])[:-2]]

    said = weekcast("run", "-", "--out", tmp_path, "--final", "--verbose", input="\n".join(lines)).output
    said += "".join(weekcast("export", table, "--state", tmp_path).output for table in ("counts", "alerts"))
    files = {path.name: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    assert b"nosebleed" in files["alerts.jsonl"] and len(files["rejected.jsonl"].splitlines()) == len(bad) + 2
    assert SECRET not in said
    assert [name for name, content in files.items() if SECRET.encode() in content.lower()] == []
