"""`weekcast run`."""

import random
import resource
import stat
import subprocess
import time

import orjson
import pytest
from msgspec.json import decode

from tests.streams.seasons import assert_outputs_are_sound, flat, result, season
from tools.processes import WEEKCAST, Process, wait_for
from weekcast.operations.deployment import FolderDeployment
from weekcast.schemas.codec import encode
from weekcast.schemas.events import Official, Pageview, Post
from weekcast.schemas.outputs import Nowcast
from weekcast.schemas.settings import Settings
from weekcast.streams import nowcasting, pipeline
from weekcast.streams.counting import Cadence
from weekcast.streams.embedded.session import embedded, run_events

HIT = Pageview(1.7e9, "en.wikipedia", "Fever")


def write(path, events):
    path.write_bytes(b"".join((event if isinstance(event, bytes) else encode(event)) + b"\n" for event in events))
    return path


def board_of(folder):
    return FolderDeployment(Settings(), folder).board()


def views(folder):
    return sum(row[4] for row in board_of(folder).counts.rows("all") if row[2:4] == ("pageview", "all"))


def assert_exact(folder, expected):
    board = board_of(folder)
    assert result(board) == expected
    lines = (folder / "nowcasts.jsonl").read_bytes().splitlines()
    assert_outputs_are_sound([decode(line, type=Nowcast) for line in lines], board)


def test_a_later_run_continues_and_a_file_again_adds_nothing(weekcast, tmp_path, undisturbed):
    early = write(tmp_path / "early.jsonl", [b"{broken", *flat(season()[:25])])
    late, out = write(tmp_path / "late.jsonl", flat(season()[25:])), tmp_path / "out"
    for path in (early, late):
        weekcast("run", path, "--out", out)
    assert_exact(out, undisturbed())
    assert stat.S_IMODE(out.stat().st_mode) == 0o700

    outputs = {path: path.read_bytes() for path in out.glob("*.jsonl")}
    weekcast("run", late, early, "--out", out)
    assert {path: path.read_bytes() for path in outputs} == outputs
    assert result(board_of(out)) == undisturbed()
    assert [line["line"] for line in map(orjson.loads, outputs[out / "rejected.jsonl"].splitlines())] == [1]


def test_only_the_new_hits_of_a_grown_file_count(weekcast, tmp_path):
    for hits in (3, 3, 5):
        weekcast("run", write(tmp_path / "hits.jsonl", [HIT] * hits), "--out", tmp_path)
        assert views(tmp_path) == hits


def test_final_closes_the_last_week_of_a_file_that_was_run_before(weekcast, tmp_path):
    path = write(tmp_path / "hits.jsonl", [HIT])
    assert "2023-W46" not in weekcast("run", path, "--out", tmp_path).stderr
    assert "Closed up to 2023-W46" in weekcast("run", path, "--out", tmp_path, "--final").stderr


def test_the_folder_keeps_its_calendar_and_key(weekcast, tmp_path, monkeypatch):
    saturday, sunday = (write(tmp_path / f"{day}.jsonl", [Pageview(day, "a", "b")]) for day in (172_800, 259_200))
    weekcast("run", saturday, "--out", tmp_path, "--calendar", "mmwr")
    weekcast("run", sunday, "--out", tmp_path)
    assert {row[0] for row in board_of(tmp_path).counts.rows()} == {"1969-W53", "1970-W01"}
    assert "mmwr calendar" in weekcast("run", sunday, "--out", tmp_path, "--calendar", "iso", exit_code=1).stderr
    monkeypatch.setenv("WEEKCAST_HASH_KEY", "another")
    assert "another key" in weekcast("run", sunday, "--out", tmp_path, exit_code=1).stderr


def test_a_second_writer_is_refused_but_a_reader_is_not(weekcast, tmp_path):
    path = write(tmp_path / "hits.jsonl", [HIT])
    weekcast("run", path, "--out", tmp_path)
    with embedded(Settings(), tmp_path):
        assert "in use" in weekcast("run", path, "--out", tmp_path, exit_code=1).stderr
        assert views(tmp_path) == 1


def test_each_folder_has_its_own_key_and_holds_no_author(tmp_path):
    post, keys = Post("the-post-id", 1.7e9, "I have a fever", "the-author-name"), set()
    for folder in (tmp_path / "a", tmp_path / "b"):
        run_events(Settings(), folder, [[post]])
        assert not any(b"the-author-name" in path.read_bytes() for path in folder.iterdir())
        with embedded(Settings(), folder) as session:
            keys.add(session.pipeline._writer.folder.secret)
    assert len(keys) == 2


def test_kill_at_random_moments(weekcast, tmp_path, undisturbed):
    path, out, pause = write(tmp_path / "all.jsonl", flat(season())), tmp_path / "out", random.Random(0)
    lines = path.read_bytes().splitlines(keepends=True)
    for share in (0.3, 0.8):
        run = Process(tmp_path, "run", "-", "--out", out, "--serve", stdin=subprocess.PIPE)
        known = run.wait_until(lambda run=run: run.get("/health"))["records"]
        for start in range(0, int(len(lines) * share), 100):
            run.process.stdin.write(b"".join(lines[start : start + 100]))
            run.process.stdin.flush()
        run.wait_until(lambda run=run, known=known: run.get("/health")["records"] > known)
        time.sleep(pause.random())
        run.kill()
        run.process.stdin.close()
    with open(out / "nowcasts.jsonl", "ab") as file:
        file.write(b'{"id": "cut short')
    weekcast("run", path, "--out", out)
    assert_exact(out, undisturbed())


@pytest.mark.parametrize("full", ["state", "outputs"])
def test_a_full_disk(weekcast, tmp_path, undisturbed, full):
    """A limit on the size of files makes writes fail part of the way, as a full disk does."""
    out, limit = tmp_path / "out", 150_000 if full == "state" else 20_000_000
    weekcast("run", write(tmp_path / "early.jsonl", flat(season()[:2])), "--out", out)
    padding = b"" if full == "state" else b" " * (limit - 3000) + b"\n"
    (out / "nowcasts.jsonl").write_bytes(padding)
    path = write(tmp_path / "all.jsonl", flat(season()))

    failed = subprocess.run(
        [*WEEKCAST, "run", path, "--out", out],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        capture_output=True,
        text=True,
    )
    assert failed.returncode == 1
    assert failed.stderr.startswith(f"Error: {out}: ")
    assert (out / "nowcasts.jsonl").read_bytes() == padding

    (out / "nowcasts.jsonl").write_bytes(b"")
    weekcast("run", path, "--out", out)
    assert_exact(out, undisturbed())


def test_serve_shows_the_result_and_stops_on_sigterm(tmp_path):
    figure = Official("ili", "GB", "2023-W40", 2.0)
    run = Process(tmp_path, "run", write(tmp_path / "in.jsonl", [HIT, figure]), "--out", tmp_path, "--serve", "--final")
    try:
        run.wait_until(lambda: run.get("/nowcasts"))
        assert [row["count"] for row in run.get("/counts?signal=all")] == [1]
        assert run.get("/table/") is None
        run.stop()
    finally:
        run.kill()


@pytest.mark.parametrize(("days_ago", "held", "ticks"), [(0, False, True), (0, True, False), (400, False, False)])
def test_ticks_are_written_only_for_live_input(tmp_path, monkeypatch, days_ago, held, ticks):
    monkeypatch.setattr(pipeline, "TICK_SECONDS", 0.1)
    run_events(Settings(), tmp_path, [[Pageview(time.time() - days_ago * 86_400, "en.wikipedia", "Fever")]])
    with embedded(Settings(), tmp_path) as session:
        session.pipeline.hold(held)
        time.sleep(1.5 if ticks else 0.5)
        assert (session.finish().closing.progress[0].tick is not None) == ticks


def test_ticks_go_on_after_a_pause_with_no_event(tmp_path, monkeypatch):
    monkeypatch.setattr(pipeline, "TICK_SECONDS", 0.1)
    monkeypatch.setattr("weekcast.streams.embedded.writer.CADENCE", Cadence(0.1, 0.2, 0.0))
    monkeypatch.setattr(nowcasting, "_BEHIND_SECONDS", 0.5)
    run_events(Settings(), tmp_path, [[Pageview(time.time(), "en.wikipedia", "Fever")]])
    time.sleep(1)
    with embedded(Settings(), tmp_path) as session:
        session.pipeline.hold(False)
        assert wait_for(lambda: session.finish().closing.progress[0].tick, seconds=20)
