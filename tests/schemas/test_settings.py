from pathlib import Path

import pytest

from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings import parse_settings


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dely = 1", "unknown setting `dely`; did you mean `delay`"),
        ("Calendar = 'iso'", "did you mean `calendar`"),
        ("[[targets]]\nname = 'ili'\nunti = '%'", "did you mean `targets.unit`"),
        ("[text]\ngrace_hours = 3", "did you mean `grace_hours`"),
        ("calendar = 'epi'", "choose from iso, mmwr"),
        ("delay = -1", "at `delay`"),
        ("[alerts]\nmin_count = 99999999999999999999", "number at `alerts.min_count` is too large"),
        ("[[targets]]\nname = 'ili'\nlevels = [1, 2, nan]", "number at `targets.levels`"),
        ("[[targets]]\nname = 'ili'\nlevels = [3, 2, 1]", "must rise"),
        ("[[targets]]\nname = 'ili'\nregion = 'it'\n[[targets]]\nname = 'ili'\nregion = 'IT'", "join them"),
        ('inbox = "a\\u0000"', "Expected a file name"),
        ("delay = ", "not valid TOML"),
        ("[[targets]]\nname = 'ili'\nexclude = [['2021-W10', '2020-W10']]", "runs backwards"),
        ("[[targets]]\nname = 'ili'\ndefinition_changes = ['2021-W53']", "2021 has no week 53"),
    ],
)
def test_a_bad_setting_is_explained(text, message):
    with pytest.raises(WeekcastError, match=message):
        parse_settings(text, Path("weekcast.toml"))


def test_a_regions_table_adds_to_the_general_one_and_files_are_beside_the_settings(tmp_path):
    text = """
        delay = 3
        [[targets]]
        name = "ili"
        unit = "%"
        only = "pages.txt"
        [[targets]]
        name = "ili"
        region = "it"
        delay = 1
    """
    settings = parse_settings(text, tmp_path / "weekcast.toml")
    italy, france = settings.target("ili", "IT"), settings.target("ili", "FR")
    assert (italy.delay, italy.unit, france.delay, france.region) == (1, "%", 3, "FR")
    assert france.only == tmp_path / "pages.txt"
    assert settings.target("dengue", "BR").unit is None


def test_a_region_can_go_back_to_a_default():
    text = """
        calendar = "MMWR"
        [[targets]]
        name = "ili"
        model = "lasso"
        parameters = {window_weeks = 100}
        exclude = [["2020-W10", "2021-W10"]]
        [[targets]]
        name = "ili"
        region = "IT"
        model = "default"
        exclude = []
    """
    italy = parse_settings(text, Path("weekcast.toml")).target("ili", "IT")
    assert (italy.model, italy.parameters, italy.exclude) == ("default", {}, ())


def test_ilinet_changes_its_definition_of_new_york_unless_the_settings_say_otherwise():
    def changes(text, region="US-NY"):
        return parse_settings(f'calendar = "mmwr"\n{text}', Path("s.toml")).target("ili", region).definition_changes

    assert (changes(""), changes("", "US-CA")) == (("2025-W40",), ())
    assert changes('[[targets]]\nname = "ili"\ndefinition_changes = ["2021-W40"]') == ("2021-W40",)
