import csv
import json
import math
import os
import time
from contextlib import chdir
from datetime import UTC, date, datetime, timedelta

import pytest

from tests.events import official, signal, tick, view
from tests.seasons import MARKUP
from weekcast.connectors.settings_file import load_settings
from weekcast.operations.deployment import KafkaDeployment
from weekcast.schemas.settings import Settings
from weekcast.schemas.times import DAY_SECONDS
from weekcast.schemas.weeks import Calendar
from weekcast.streams.embedded.session import embedded, run_events

ISO = Calendar.ISO
WEEK = ISO.parse("2024-W03")
THURSDAY, THURSDAY_BEFORE = "2024-01-25", "2024-01-18"
"""Their reports are on `WEEK` and the week before."""


def rate(week):
    return 2 + 10 * math.exp(-(((week - WEEK - 3 + 26) % 52 - 26) ** 2) / 40) + math.sin(week**2)


def weeks(first=WEEK - 120, last=WEEK, signals=True):
    """Each figure is issued on the Wednesday two weeks after its week began."""
    events = []
    for week in range(first, last + 1):
        events += [official(ISO.label(week - 1), rate(week - 1), ISO.end(week) + 2.5 * DAY_SECONDS)]
        events += [signal(ISO.label(week), 10 * rate(week))] * signals
    return events


class Team:
    def __init__(self, weekcast, folder):
        self.weekcast, self.folder, self.state = weekcast, folder, folder / "state"
        self.settings, self.flags = Settings(), ()

    def configure(self, text):
        (path := self.folder / "weekcast.toml").write_text(f'[[targets]]\nname = "ili"\n{text}')
        self.settings, self.flags = load_settings(path, None), ("--config", path)

    def load(self, events):
        return run_events(self.settings, self.state, [events])

    def report(self, *flags):
        out = self.folder / "report.html"
        self.stderr = self.weekcast("report", "--state", self.state, "-o", out, *self.flags, *flags).stderr
        return out.read_text(), out.with_suffix(".csv").read_text()

    def section(self, name, *flags):
        return {
            row["item"]: row for row in csv.DictReader(self.report(*flags)[1].splitlines()) if row["section"] == name
        }

    def values(self, name, *flags):
        return {item: float(row["value"]) for item, row in self.section(name, *flags).items() if row["value"]}


@pytest.fixture
def team(weekcast, tmp_path):
    return Team(weekcast, tmp_path)


def test_the_report_gives_the_streams_estimate_and_parts_that_add_up(team):
    team.configure('unit = "cases per 1,000"')
    stream = next(one for one in team.load(weeks()).nowcasts.current() if one.horizon == 0)
    row = team.section("estimate")["this week"]
    assert (row["date"], row["week"], row["unit"]) == ("2024-01-24", "2024-W03", "cases per 1,000")
    assert [float(row[name]) for name in ("low_90", "value", "high_90")] == [
        stream.quantiles[level] for level in ("0.05", "0.5", "0.95")
    ]
    change = team.values("change")
    assert sum(change.values()) == pytest.approx(stream.estimate)
    assert change["revisions"] == 0 != change["new figures"] * change["signals"]
    assert list(team.section("official")) == ["2021/22", "2022/23", "2023/24"]
    assert "15 to 21 January 2024" in team.report()[0]


def test_a_revision_shows_as_one_and_without_signals_none_are_credited(team):
    team.load([*weeks(signals=False), official("2024-W01", rate(WEEK - 2) + 3, "2024-01-23")])
    change = team.values("change", "--as-of", THURSDAY)
    assert change["revisions"] > 0 == change["signals"]
    assert change["previous"] == team.values("estimate", "--as-of", THURSDAY_BEFORE)["this week"]


def test_the_change_starts_from_what_the_last_report_said(team):
    team.load(weeks(last=WEEK - 1))
    said = team.values("estimate", "--as-of", THURSDAY_BEFORE)["this week"]
    team.load([*weeks(first=WEEK), signal("2024-W02", 15 * rate(WEEK - 1))])
    change = team.values("change", "--as-of", THURSDAY)
    assert change["previous"] == said
    assert change["revisions"] > 0
    assert sum(change.values()) == pytest.approx(team.values("estimate", "--as-of", THURSDAY)["this week"])


def test_later_weeks_and_revisions_do_not_reach_an_earlier_date(weekcast, team, tmp_path_factory):
    team.load([*weeks(), signal("2024-W04", 1)])
    later = Team(weekcast, tmp_path_factory.mktemp("later"))
    later.load([*weeks(last=WEEK + 60), official("2024-W02", 99, "2024-01-26"), official("2023-W02", 99)])
    assert later.report("--as-of", THURSDAY) == team.report("--as-of", THURSDAY)


def test_an_issued_report_survives_backfills_until_it_is_reissued(team):
    team.load(weeks())
    issued = team.report("--as-of", THURSDAY)
    assert team.report("--as-of", "25 Jan 2024", "--reissue") == issued
    backfill = [signal(ISO.label(week), rate(week), "cough") for week in range(WEEK - 120, WEEK + 1)]
    team.load([*backfill, official("2024-W02", 99, ISO.end(WEEK) + 2.5 * DAY_SECONDS), *weeks(WEEK + 1, WEEK + 9)])
    assert team.report("--as-of", THURSDAY) == issued
    assert "--reissue" in team.stderr

    second = team.report("--as-of", THURSDAY, "--reissue")
    assert second[1] != issued[1]
    assert "edition 2" in second[0]
    assert team.report("--as-of", THURSDAY) == second
    assert not team.stderr


@pytest.mark.parametrize("day", ["2024-01-26", "2024-01-28", "2024-01-29"])
def test_a_figure_dated_by_day_counts_from_that_day(team, day):
    team.load([*weeks(first=WEEK - 9), official("2024-W03", 77, day)])
    before = str(date.fromisoformat(day) - timedelta(days=1))
    assert team.values("feed")["official"] == team.values("feed", "--as-of", day)["official"] == 77
    assert team.values("feed", "--as-of", before)["official"] != 77


def test_without_a_date_a_correction_shows_at_once(team):
    team.load(weeks())
    before = team.values("estimate")["this week"]
    team.load([official("2024-W02", 30, ISO.end(WEEK) + 2.5 * DAY_SECONDS)])
    assert team.values("estimate")["this week"] > before


def test_a_week_that_waits_for_pageviews_is_not_called_complete(team):
    days = [view(ISO.start(WEEK) + n * DAY_SECONDS, 50, "day") for n in range(-70, 4)]
    team.load([*weeks(last=WEEK - 1), *days, signal("2024-W03", 1), tick("2024-01-22T09:00")])
    estimates = team.section("estimate")
    assert (estimates["this week"]["week"], estimates["forecast"]["note"]) == ("2024-W02", "not complete")
    assert team.section("feed")["pageview/it.wikipedia"]["note"] == "late, up to 2024-01-18T23:59:59Z"
    assert "The week after it is not complete yet" in team.report()[0]


def test_excluded_periods_are_left_out_of_the_track_record_and_the_seasons(team):
    team.configure('exclude = [["2022-W30", "2023-W50"]]\nseason_start = 30')
    team.load(weeks())
    track = team.section("track record")["weeks"]
    assert int(track["value"]) == ISO.parse("2022-W30") - ISO.parse(track["note"][:8]) + 4
    assert "2022/23" not in team.section("official")


def test_a_live_deployment_is_reported_as_of_today_beside_its_writer(team):
    this_week = ISO.week_of(time.time())
    team.load([official(ISO.label(week), rate(week)) for week in range(this_week - 30, this_week - 1)])
    with embedded(team.settings, team.state):
        assert team.section("estimate")["this week"]["date"] == str(datetime.now(UTC).date())


def test_each_series_gets_a_page_inside_the_folder(team, weekcast):
    team.load([official("2024-W01", 0, region=region) for region in ("IT", "../../it", "a b", "a/b", MARKUP)])
    with chdir(team.folder):
        paths = weekcast("report", "--state", team.state, "-o", "out").stdout.splitlines()
    assert sorted(paths) == sorted(f"out/{path.name}" for path in (team.folder / "out").iterdir())
    assert len(paths) == 10


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--as-of", "2001-01-01"), "no figure of ili in IT had been issued by 2001-01-01"),
        (("--as-of", "2999-01-01"), "ends after today"),
        (("--region", "FR"), "there is ili in IT"),
        (("-o", "report.pdf"), "prints as PDF"),
    ],
)
def test_mistakes_are_named(team, weekcast, flags, cause):
    team.load(weeks(first=WEEK - 5))
    code = 1 if "ili" in cause else 2
    assert cause in weekcast("report", "--state", team.state, "-o", team.folder, *flags, exit_code=code).stderr


def test_a_forgotten_settings_file_is_not_taken_for_defaults(team, weekcast):
    team.configure("delay = 1")
    team.load(weeks(first=WEEK - 5))
    assert "--config" in weekcast("report", "--state", team.state, "-o", team.folder, exit_code=1).stderr


@pytest.mark.parametrize(
    ("content", "cause"), [('{"version": 2, "bulletin": 0}', "format version 2"), ("{", "damaged")]
)
def test_a_kept_report_that_cannot_be_read_is_not_replaced(team, weekcast, content, cause):
    team.load(weeks(first=WEEK - 5))
    team.report()
    (kept,) = team.state.glob("reports/*/*.json")
    kept.write_text(content)
    assert cause in weekcast("report", "--state", team.state, "-o", team.folder, exit_code=1).stderr
    assert kept.read_text() == content


@pytest.mark.kafka
def test_report_and_export_on_kafka_equal_those_of_a_folder(cluster, team, weekcast):
    team.load(weeks(first=WEEK - 30))
    expected = weekcast("export", "--state", team.state).stdout
    worker = cluster.worker()
    cluster.send(weeks(first=WEEK - 30))
    worker.wait_until(lambda: worker.get("/nowcasts") and weekcast("export", *cluster.flags).stdout == expected)
    out = team.folder / "kafka" / "page.html"
    weekcast("report", *cluster.flags, "-o", out)
    assert out.read_text() == team.report()[0]

    # The archive is the deployment's, so another machine's report finds it. That of 0.1.0 lay beside the pages.
    (edition,) = team.state.glob("reports/ili_IT/2024-01-24.1.json")
    local = team.folder / "elsewhere" / f"{cluster.settings.kafka.prefix}-reports" / "ili_IT"
    local.mkdir(parents=True)
    old = {name: part for name, part in json.loads(edition.read_text()).items() if name in ("version", "bulletin")}
    (local / "2023-01-04.1.json").write_text(json.dumps(old))
    os.utime(local / "2023-01-04.1.json", (1e9, 1e9))
    weekcast("report", *cluster.flags, "-o", team.folder / "elsewhere")
    with KafkaDeployment(cluster.settings).bulletins() as archive:
        assert sorted(archive.names()) == ["ili_IT/2023-01-04.1.json", "ili_IT/2024-01-24.1.json"]
        assert json.loads(archive.get("ili_IT/2023-01-04.1.json")) == old | {"made": 1e9}


def test_a_table_named_like_the_page_is_not_overwritten(team, weekcast):
    team.load(weeks(WEEK - 10))
    (table := team.folder / "flu.csv").write_text("week,value\n")
    refusal = weekcast("report", "--state", team.state, "-o", team.folder / "flu.html", exit_code=1).stderr
    assert "would be overwritten" in refusal and table.read_text() == "week,value\n"
