"""`weekcast import` into a deployment."""

import asyncio
import csv
import signal
import threading
from datetime import timedelta
from itertools import accumulate

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.pipeline import NOW, Pipeline
from tests.team import SETTINGS, THIS_WEEK, Team, figures, label
from weekcast.connectors.importing.changes import compare
from weekcast.connectors.importing.journal import JournalEntry, undoing
from weekcast.engine.board import family_models
from weekcast.schemas.events import Official
from weekcast.schemas.series import Series
from weekcast.schemas.times import DAY_SECONDS
from weekcast.schemas.weeks import Calendar
from weekcast.streams.nowcasting import Nowcasting

NEWEST = THIS_WEEK - 3


@pytest.fixture
def team(team):
    team.config.write_text(SETTINGS)
    team.take(figures())
    return team


def rows(result):
    return [tuple(row) for row in csv.reader(result.stdout.splitlines())][1:]


def test_only_new_and_revised_rows_are_added_and_a_dry_run_only_lists_them(team):
    old, before = figures(), team.outcome()
    new = figures(2) | {NEWEST: old[NEWEST] + 0.25}
    del new[NEWEST - 9]
    assert rows(team.take(new, "--dry-run")) == [
        ("revised", "flu", "IT", label(NEWEST), str(old[NEWEST]), f"{new[NEWEST]:g}", ""),
        ("new", "flu", "IT", label(NEWEST + 1), "", str(new[NEWEST + 1]), ""),
        ("vanished", "flu", "IT", label(NEWEST - 9), str(old[NEWEST - 9]), "", ""),
    ]
    assert team.outcome() == before
    assert "1 new, 1 revised" in team.take(new).stderr
    assert team.held() == pytest.approx(old | new)
    assert "nothing to import" in team.take(new).stderr
    assert [row[3:] for row in rows(team.run("import", "--journal"))] == [
        (str(len(old)), "0", "0", "counted"),
        ("1", "1", "0", "counted"),
    ]


def test_issued_dates_the_changes_and_a_revision_stands_whatever_the_date(team):
    day, old = Calendar.ISO.first_day(THIS_WEEK - 1), figures()
    new = figures(2) | {NEWEST: 2 * old[NEWEST], NEWEST - 5: 2 * old[NEWEST - 5]}
    team.take(new, "--issued", day)
    assert team.held() == pytest.approx(new)
    dated = [
        (week, one.issued) for week, one in team.deployment.board().figures.issues(Series("flu", "IT")) if one.dated
    ]
    assert dated == [(week, Calendar.ISO.start(THIS_WEEK - 1) + 1) for week in (NEWEST - 5, NEWEST + 1)]
    assert "nothing to import" in team.take(new, "--issued", day).stderr


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({week: 100 * rate for week, rate in figures(2).items()}, "about 100 times"),
        (figures() | {NEWEST + 1: 100 * figures()[NEWEST]}, "jump in scale"),
        (dict(zip(figures(), accumulate(figures().values()), strict=True)), "cumulative"),
        (figures(30), "cut short"),
    ],
)
def test_a_file_that_looks_wrong_is_flagged_and_not_imported(team, values, cause):
    assert cause in team.take(values, "--dry-run").stderr
    assert cause in team.take(values, exit_code=1).stderr
    assert team.held() == figures()


def test_undo_restores_the_model_and_supersedes_what_the_import_caused(team):
    before = team.outcome()
    team.take(figures(2) | {week: 40 * figures(2)[week] for week in (NEWEST, NEWEST + 1)}, "--force")
    caused = {alert["id"] for alert in team.outputs("alerts") if alert["week"] >= label(NEWEST)}
    assert caused and team.outcome() != before
    assert "Undid import 2" in team.run("import", "--undo").stderr
    assert team.outcome() == before
    assert caused <= {alert["supersedes"] for alert in team.outputs("alerts")}
    standing = {(one["week"], one["horizon"]): one for one in team.outputs("nowcasts")}
    for nowcast in team.deployment.board().nowcasts.current():
        assert standing[nowcast.week, nowcast.horizon]["estimate"] == nowcast.estimate
    assert not [one for one in standing.values() if one["estimate"] > 20 and not one["withdrawn"]]
    assert "undone already" in team.run("import", "--undo", 2, exit_code=1).stderr


@pytest.mark.parametrize("week", [NEWEST - 40, NEWEST - 1])
def test_a_wrong_figure_once_corrected_gives_the_nowcasts_of_the_right_file(team, week):
    def estimates():
        return [(one.week, one.quantiles) for one in team.deployment.board().nowcasts.current()]

    right = estimates()
    team.config.write_text(SETTINGS.replace('"state"', '"mistaken"'))
    team.take(figures() | {week: 10 * figures()[week]})
    assert estimates() != right
    team.take(figures())
    assert estimates() == right


def test_an_import_that_a_later_one_revised_is_undone_after_it(team):
    team.take({NEWEST: 1.1 * figures()[NEWEST]})
    assert "undo that first" in team.run("import", "--undo", 1, exit_code=1).stderr
    team.run("import", "--undo")
    team.run("import", "--undo")
    assert not team.deployment.board().figures.series()
    assert "no import to undo" in team.run("import", "--undo", exit_code=1).stderr


def test_a_table_keeps_its_own_target_and_a_row_of_the_future_stops_the_file(team):
    team.take(f"week,target,value\n{label(NEWEST)},rsv,3\n")
    assert team.deployment.board().figures.series() == [Series("flu", "IT"), Series("rsv", "IT")]
    assert "ahead" in team.take(figures(2) | {THIS_WEEK + 3: 1}, exit_code=1).stderr
    assert team.held() == figures()


_FILE = st.dictionaries(
    st.tuples(st.integers(1, 4), st.sampled_from([None, 1, 2, 4])), st.integers(1, 3), min_size=1, max_size=6
)


@settings(max_examples=60)
@given(st.lists(st.tuples(_FILE, st.sampled_from([None, 1, 3])), min_size=2, max_size=4))
def test_undoing_imports_in_turn_gives_back_each_earlier_set_of_issues(files):
    calendar, pipeline, done = Calendar.ISO, Pipeline(), []
    book, last = pipeline.board.figures, calendar.week_of(NOW)

    def day(days_ago):
        return None if days_ago is None else NOW // DAY_SECONDS * DAY_SECONDS - (days_ago - 1) * DAY_SECONDS

    def send(events):
        pipeline.append(events)
        pipeline.read(0, 100)
        pipeline.send_partial(0)
        pipeline.now += 60

    for values, issued in files:
        events = [Official("flu", "IT", label(last - ago), value, day(at)) for (ago, at), value in values.items()]
        changes = [change for one in compare(events, book, calendar, day(issued)) for change in one.changes]
        done.append((book.issues(Series("flu", "IT")), JournalEntry(pipeline.now, "file", changes)))
        send([change.event() for change in changes])
    for before, entry in reversed(done):
        send(undoing(entry, book, calendar))
        assert book.issues(Series("flu", "IT")) == before


def test_as_of_takes_what_was_known_then_and_moves_the_clock_there(weekcast, tmp_path):
    team = Team(tmp_path, weekcast)
    team.config.write_text(SETTINGS)
    for week in (NEWEST - 9, NEWEST - 8):
        team.take(figures(), "--as-of", Calendar.ISO.first_day(week + 1) + timedelta(days=2))
        assert max(team.held()) == week - 2
        assert team.deployment.board().closing.closed == week


def test_an_interrupt_waits_for_one_model_and_the_same_import_finishes_the_rest(weekcast, tmp_path, monkeypatch):
    path, regions, made = tmp_path / "official.csv", ["DE", "FR", "IT"], []
    path.write_text(
        "week,region,target,value\n"
        + "".join(f"{label(NEWEST - n)},{r},flu-{r},5\n" for n in range(30) for r in regions)
    )
    command, make = ("import", path, "--state", tmp_path / "state"), family_models.make_forecaster
    flushing, flush = threading.Event(), Nowcasting.flush

    def interrupt(target):
        made.append(target.region)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        assert flushing.wait(30)
        return make(target)

    async def note_flush(self):
        asyncio.get_running_loop().call_soon(flushing.set)
        await flush(self)

    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts by ignoring it.
    with monkeypatch.context() as patch:
        patch.setattr(family_models, "make_forecaster", interrupt)
        patch.setattr(Nowcasting, "flush", note_flush)
        assert "Aborted" in weekcast(*command, exit_code=1).stderr
    signal.signal(signal.SIGINT, earlier)
    assert made == ["DE"]
    assert "not worked in yet" in weekcast("export", *command[-2:]).stderr
    weekcast(*command)
    assert {row[1] for row in rows(weekcast("export", *command[-2:]))} == set(regions)


@pytest.mark.parametrize("typed", ["UK", "uk", "United Kingdom", "GBR"])
def test_the_united_kingdom_is_gb_however_it_is_typed(team, typed):
    team.config.write_text('state = "state"\n[[targets]]\nname = "flu"\nregion = "UK"\nunit = "visits"\n')
    team.take("week,value\n2024-W01,3\n", "--target", "flu", "--region", typed)
    assert "flu,GB,2024-W01" in team.run("export", "official", "--region", typed).stdout
    assert team.deployment.settings.target("flu", "GB").unit == "visits"
