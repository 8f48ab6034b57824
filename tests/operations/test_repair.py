import csv
import json
import time

import pytest

from tests.events import official, post, signal, tick, view
from weekcast.connectors.storage.folder import Folder
from weekcast.schemas.weeks import Calendar

ISO = Calendar.ISO
YEAR = 365 * 86_400
FIGURES = [official(f"2022-W{n:02}", 10 + n, region=region) for n in range(1, 9) for region in ("IT", "FR")]
OTHERS = [
    *(post(i, f"I have had a fever for {i} days", "2022-02-22", region="ZZ" if i % 2 else "IT") for i in range(6)),
    signal("2022-W08", 3, region="ZZ"),
    signal("2022-W08", 4, region="IT"),
    view("2022-02-22T10:00:00Z"),
]


class State:
    def __init__(self, weekcast, path):
        self.weekcast, self.path = weekcast, path

    def __call__(self, *arguments, **options):
        return self.weekcast(*arguments, "--state", self.path, **options)

    def run(self, events, *flags):
        return self("run", "-", *flags, input="\n".join(map(json.dumps, events)))

    def rows(self, table):
        return list(csv.DictReader(self("export", table).stdout.splitlines()))

    def counts(self):
        return {(row["region"], row["source"], row["signal"]): float(row["count"]) for row in self.rows("counts")}

    def lines(self, name):
        return list(map(json.loads, (self.path / f"{name}.jsonl").read_text().splitlines()))


@pytest.fixture
def state(weekcast, tmp_path):
    return State(weekcast, tmp_path / "state")


@pytest.mark.parametrize("mistake", [tick("2022-12-01"), tick("2022-05-01", final=True)])
def test_a_mistyped_tick_is_taken_back(state, mistake):
    state.run(FIGURES)
    before = state.rows("nowcasts"), state.rows("track")
    state.run([mistake])
    assert state.rows("nowcasts") != before[0]

    assert "closed up to 2022-W08" in state("repair", "--clock", "2022-W08").stderr
    assert (state.rows("nowcasts"), state.rows("track")) == before
    newest = {one["id"].rpartition("/")[0]: one for one in state.lines("nowcasts")}
    assert all(one["withdrawn"] for one in newest.values() if one["week"] > "2022-W12")


def test_final_leaves_a_week_open_that_is_not_over(state, monkeypatch):
    wednesday = ISO.start(ISO.parse("2024-W10")) + 2.5 * 86_400
    offset = wednesday - time.time()
    monkeypatch.setattr(time, "time", lambda real=time.time: real() + offset)
    said = state.run([post(1, time="2024-02-27"), post(2, time="2024-03-05")], "--final").stderr
    assert "2024-W10 is not over yet" in said
    assert "Closed up to 2024-W09" in said


def test_new_posts_count_and_old_ones_not_twice_after_a_run_with_the_clock_a_year_ahead(state, monkeypatch):
    now = time.time()
    state.run([post(i, time=now, region="IT") for i in range(3)])
    with monkeypatch.context() as ahead:
        ahead.setattr(time, "time", lambda real=time.time: real() + YEAR)
        state.run([tick(now + YEAR)])

    state("repair", "--clock", time.strftime("%Y-%m-%d", time.gmtime(now)))
    state("repair")
    state.run([post("new", time=now + 1, region="IT"), post(1, time=now, region="IT")])
    state("repair")
    assert state.counts()["IT", "post", "all"] == 4
    assert len(state.lines("rejected")) == 1


@pytest.mark.parametrize(
    ("flags", "dropped", "is_kept"),
    [
        (["--drop-region", "zz"], ["post in ZZ", "signal/trends in ZZ"], lambda one: one.get("region") != "ZZ"),
        (["--drop-source", "pageview"], ["pageview/it.wikipedia"], lambda one: one["type"] != "pageview"),
        (["--drop-source", "post"], ["post"], lambda one: one["type"] != "post"),
        (["--drop-target", "ili", "--drop-region", "FR"], ["ili in FR"], lambda one: one.get("region") != "FR"),
    ],
)
def test_after_a_drop_it_is_as_if_that_had_never_come(state, weekcast, tmp_path, flags, dropped, is_kept):
    clean = State(weekcast, tmp_path / "clean")
    clean.run(list(filter(is_kept, FIGURES + OTHERS)))
    state.run(FIGURES + OTHERS)
    everything = state.counts()

    assert state("repair", *flags, exit_code=1).stdout.splitlines() == dropped
    assert state.counts() == everything
    state("repair", *flags, "--yes")
    for table in ("counts", "official", "nowcasts"):
        assert state.rows(table) == clean.rows(table)

    state.run([one for one in FIGURES + OTHERS if not is_kept(one)][::-1])
    assert state.counts() == everything


def test_a_repair_that_cannot_be_made_says_why(state):
    assert "holds no weekcast state" in state("repair", exit_code=1).stderr
    state.run(FIGURES[:2])
    assert "holds nothing of that name" in state("repair", "--drop-target", "rsv", "--yes", exit_code=1).stderr
    writer = Folder(state.path)
    assert "in use by another weekcast" in state("repair", exit_code=1).stderr
    writer.close()


def test_doctor_notices_a_board_that_lacks_counts_and_repair_rebuilds_it(state):
    state.run(OTHERS)
    before, folder = state.counts(), Folder(state.path)
    folder.commit("board", {name: None for name in folder.chunks("board") if name.startswith("tallies/")}, [])
    folder.close()
    assert "weekcast repair" in state("doctor", exit_code=1).stdout
    state("repair")
    assert state.counts() == before
    assert "agrees with the counters" in state("doctor").stdout
