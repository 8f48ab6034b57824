import time
from contextlib import contextmanager

import pytest

from tests.programs import background
from tests.servers.threaded import serve
from tests.team import THIS_WEEK, figures, table
from weekcast.schemas import limits
from weekcast.schemas.series import Series

FIRST = {week: rate for week, rate in figures(3).items() if week > THIS_WEEK - 16}
SECOND = FIRST | {THIS_WEEK - 3: round(1.1 * FIRST[THIS_WEEK - 3], 2), THIS_WEEK - 2: FIRST[THIS_WEEK - 3]}
ONCE = ("feed", "table", "--once")
FEED = '[[feeds.table]]\nurl = "{}"\ntarget = "flu"\nregion = "IT"\n'


class Publisher:
    def __init__(self, validator="ETag", condition="If-None-Match"):
        self.text, self.statuses, self._validator, self._condition = table(FIRST), [], validator, condition

    def __call__(self, path, query, headers):
        version = f'"{hash(self.text)}"'
        self.statuses.append(304 if headers.get(self._condition) == version else 200)
        return self.statuses[-1], {self._validator: version}, self.text.encode() * (self.statuses[-1] == 200)


@contextmanager
def published(team, publisher, settings='state = "state"\n' + FEED):
    with serve(publisher) as address:
        team.config.write_text(settings.format(f"{address}/flu.csv?key=secret"))
        yield publisher


@pytest.mark.parametrize("headers", [("ETag", "If-None-Match"), ("Last-Modified", "If-Modified-Since"), ("X", "Y")])
def test_each_version_is_imported_once_dated_journalled_and_can_be_undone(team, headers):
    with published(team, Publisher(*headers)) as publisher:
        team.run(*ONCE), team.run(*ONCE)
        assert team.held() == FIRST and publisher.statuses == [200, 200 if "X" in headers else 304]
        publisher.text = table(SECOND)
        assert "would import 1 new, 1 revised" in team.run("doctor").stdout
        team.run("run")
        issues = team.deployment.board().figures.issues(Series("flu", "IT"))
        dated = {week: one.issued for week, one in issues if one.dated}
        assert team.held() == SECOND
        assert dated == pytest.approx(dict.fromkeys([THIS_WEEK - 3, THIS_WEEK - 2], time.time()), abs=600)
        journal = team.run("import", "--journal").stdout
        assert journal.count("/flu.csv,") == 2 and "secret" not in journal
        team.run("import", "--undo"), team.run(*ONCE)
        assert team.held() == FIRST


def test_a_wrong_version_is_refused_until_it_is_forced(team, monkeypatch):
    rescaled = {week: round(100 * rate) for week, rate in SECOND.items()}
    wrong = {
        "<!doctype html><p>Down for maintenance": "a web page",
        "": "not imported",
        table(SECOND)[:-2]: "half written",
        table(SECOND) + "2024-W60,1\n": "line 16",
        table(SECOND) * 100: "over the limit of 5,000 bytes",
        table(rescaled): "a jump in scale",
    }
    monkeypatch.setattr(limits, "FILE_BYTES", 5_000)
    with published(team, Publisher()) as publisher:
        team.run(*ONCE)
        for publisher.text, cause in wrong.items():
            said = team.run(*ONCE, exit_code=1).stderr
            assert cause in said and "/flu.csv" in said and "secret" not in said and "tmp" not in said
        assert "a jump in scale" in team.run("doctor", exit_code=1).stdout and team.held() == FIRST
        team.run(*ONCE, "--force")
        assert team.held() == rescaled


def test_a_feed_with_no_settings_of_its_own_follows_the_imports_and_needs_a_deployment(team):
    settings = '[[imports]]\nfiles = "flu*"\ntarget = "flu"\nregion = "IT"\n[[feeds.table]]\nurl = "{}"\n'
    with published(team, Publisher(), settings):
        assert "--state" in team.run(*ONCE, exit_code=1).stderr
        team.run(*ONCE, "--state", team.folder / "state")
    assert team.run("export", "official", "--state", team.folder / "state").stdout.count("flu,IT") == len(FIRST)


def test_flags_and_settings_pick_rows_of_one_file_and_a_withdrawal_can_be_undone(team):
    publisher = Publisher()
    publisher.text = "week,kind,value\n2024-W01,ILI,3\n2024-W02,ILI,4\n2024-W01,ARI,30\n2024-W02,ARI,40\n"
    rule = '[[imports]]\ncolumn = "another"\n'
    with published(team, publisher, 'state = "state"\n' + rule + FEED + 'where.kind = "ILI"\n'):
        team.run(*ONCE, "--target", "ari", "--where", "kind=ARI"), team.run(*ONCE)
        assert "ari,IT,2024-W02" in team.run("export", "official").stdout
        publisher.text = publisher.text.replace("ILI,4", "ILI,NA")
        team.run(*ONCE)
    assert list(team.held().values()) == [3]
    team.run("import", "--undo")
    assert list(team.held().values()) == [3, 4]


@pytest.mark.kafka
def test_a_table_is_followed_into_kafka_and_signals_are_undone_there(cluster, team):
    with serve(publisher := Publisher()) as address:
        cluster.configure(FEED.format(address) + "interval_seconds = 0.5")
        worker = cluster.worker()
        worker.ready()
        with background("feed", "all", "--kafka", *cluster.flags):
            worker.wait_until(lambda: 304 in publisher.statuses)
            publisher.text = table(SECOND)
            worker.wait_until(lambda: team.run("import", "--kafka", "--journal").stdout.count("counted") == 2)
    assert team.held() == SECOND
    team.run("import", "--kafka", "--undo")
    assert team.held() == FIRST
    team.take(FIRST, "--kafka", "--source", "helpline")
    worker.wait_until(lambda: "helpline" in team.run("export", "counts").stdout)
    team.run("import", "--kafka", "--undo")
    worker.wait_until(lambda: "helpline" not in team.run("export", "counts").stdout)
