"""A correction withdraws its alert, and a change of settings does not."""

from pathlib import Path

import msgspec
import pytest

from tests.events import official
from tests.pipeline import Pipeline
from weekcast.schemas.settings import parse_settings
from weekcast.schemas.settings.base import Section
from weekcast.schemas.settings.digest import settings_digest
from weekcast.schemas.weeks import Calendar

FIRST = Calendar.ISO.parse("2024-W01")
SETTINGS = '[[targets]]\nname = "ili"\nonly = "pages.txt"\n'


def figure(number, value):
    return official(Calendar.ISO.label(FIRST + number), value, Calendar.ISO.end(FIRST + number) + 60)


def settings_in(folder, text=SETTINGS):
    folder.mkdir(exist_ok=True)
    (folder / "pages.txt").write_text("Febbre\n")
    return parse_settings(text, Path(folder, "weekcast.toml"))


@pytest.fixture
def alerted(tmp_path):
    pipeline = Pipeline(settings_in(tmp_path / "first"))
    pipeline.send([figure(number, 200 if number == 39 else 20 + number % 5) for number in range(40)])
    assert [alert.id for alert in pipeline.alerts] == ["outbreak/IT/ili/2024-W40"]
    return pipeline


def withdrawals(pipeline, settings, events):
    pipeline.settings = settings
    pipeline.restart()
    return [output.supersedes for output in pipeline.send(events) if getattr(output, "supersedes", None)]


@pytest.mark.parametrize(
    "more",
    [
        "",
        '[[targets]]\nname = "rsv"\ndelay = 1\n',
        'unit = "cases"\n',
        '[groups]\nnorth = ["SE", "NO"]\n',
        "[syndromes]\nmin_authors = 9\n",
        "[alerts]\nmin_count = 5\n",
    ],
)
def test_a_correction_withdraws_under_the_same_settings_from_another_folder(alerted, tmp_path, more):
    moved = settings_in(tmp_path / "second", SETTINGS + more)
    assert withdrawals(alerted, moved, [figure(39, 22)]) == ["outbreak/IT/ili/2024-W40"]


def test_settings_that_ignore_the_series_withdraw_nothing(alerted, tmp_path):
    assert not withdrawals(alerted, settings_in(tmp_path, SETTINGS + '[alerts]\nignore = ["ili"]\n'), [])


def test_an_alert_that_holds_under_new_settings_can_be_withdrawn_under_them(alerted, tmp_path):
    stricter = settings_in(tmp_path, SETTINGS + "[alerts]\nalpha = 0.01\n")
    assert not withdrawals(alerted, stricter, [])
    assert withdrawals(alerted, stricter, [figure(39, 22)]) == ["outbreak/IT/ili/2024-W40"]


def test_a_correction_withdraws_an_alert_of_format_1(alerted):
    stored = alerted.stores["board"]
    (name,) = (name for name in stored if name.startswith("alerts/"))
    entry = msgspec.msgpack.decode(stored[name])
    del entry["version"]
    stored[name] = msgspec.msgpack.encode(entry | {"rules": 12345})
    assert withdrawals(alerted, alerted.settings, [figure(39, 22)]) == ["outbreak/IT/ili/2024-W40"]


def test_a_new_setting_changes_no_digest():
    class Released(Section, frozen=True):
        size: int = 1

    class Later(Released, frozen=True):
        names: dict[str, int] = {}

    assert settings_digest(Released(2)) == settings_digest(Later(2)) != settings_digest(Later(2, {"a": 1}))
