"""What the bulletins say."""

import csv
import re

import pytest

from tests.events import official, signal, tick
from tests.web.visiting import ISO, after, text_of, waves
from weekcast.engine.queries.bulletin import make_bulletin
from weekcast.schemas.series import Series
from weekcast.schemas.settings import Settings, Target
from weekcast.streams.embedded.session import run_events
from weekcast.web.bulletins.series import bulletin_page
from weekcast.web.words import Language

WEEK = 2748


def bulletin_on(events, as_of=None, **target):
    board = after([*events, tick(ISO.end(WEEK) - 1, final=True)], Settings(targets=(Target("ili", **target),))).board
    return make_bulletin(board, Series("ili", "IT"), as_of or ISO.end(WEEK))


def test_a_jump_in_small_counts_gives_its_figure_and_its_alert_in_whole_cases():
    counts = {week: week * 7 % 3 for week in range(WEEK - 110, WEEK - 2)} | {WEEK - 2: 23}
    events = [official(ISO.label(week), count) for week, count in counts.items()]
    page = text_of(bulletin_page(bulletin_on(events, unit="cases")))
    assert re.search(r"we estimate \d+ cases", page) and "Newest official figure 23 " in page
    assert re.search("The official figure was 23, where (under|about) 1 would be usual", page)
    assert not bulletin_on(events, as_of=ISO.end(WEEK - 1)).alerts


def test_figures_that_stopped_long_ago_are_a_warning_at_the_top():
    page = text_of(bulletin_page(bulletin_on(waves("IT", WEEK - 146, 60))))
    assert -1 < page.find("The official figures stopped 146 weeks ago") < page.find("we estimate")
    assert "stopped" not in text_of(bulletin_page(bulletin_on(waves("IT", WEEK - 2, 60))))


def test_a_newest_figure_that_may_be_mistyped_is_a_warning_at_the_top():
    events = waves("IT", WEEK - 3, 60, size=100)
    page = text_of(bulletin_page(bulletin_on([*events, official(ISO.label(WEEK - 2), 123_000)])))
    assert -1 < page.find(f"newest official figure: 123,000 in {ISO.label(WEEK - 2)}, after") < page.find("we estimate")
    assert "Check the newest" not in text_of(bulletin_page(bulletin_on(events)))


def test_a_signal_goes_by_its_sources_name_in_every_language():
    figures = waves("IT", WEEK, 60, size=1000)
    events = [signal(one["week"], one["value"] / 100) | {"source": "google-trends"} for one in figures] + figures[:-2]
    bulletin = bulletin_on(events)
    for code, country in {
        "en": "Italy",
        "es": "Italia",
        "pt": "Itália",
        "fr": "Italie",
        "de": "Italien",
        "it": "Italia",
    }.items():
        page = bulletin_page(bulletin, 1, t := Language(code))
        assert f'<html lang="{code}">' in page and f", {country}</h1>" in page
        assert "Google Trends" in text_of(page, "change") and t.number(bulletin.headline.value, 0) in page
        assert (code == "en") == (" the " in text_of(page))


@pytest.fixture(scope="module")
def germany(tmp_path_factory):
    folder = tmp_path_factory.mktemp("germany")
    (folder / "weekcast.toml").write_text('[[targets]]\nname = "ili"\nthreshold = 4\nlevels = [8, 20, 40]\n')
    events = [*waves("DE", WEEK - 2, 30, size=3), *waves("DE-BY", WEEK - 2, 30, size=9)]
    events += [*waves("DE-HH", WEEK - 2, 30, size=0.1), *waves("DE-SN", WEEK - 20, 12), *waves("FR-BRE", WEEK - 2, 9)]
    events += [one for group in ("60+", "5-14") for one in waves("DE", WEEK - 2, 30, stratum=group)]
    settings = Settings(targets=(Target("ili", threshold=4.0, levels=(8.0, 20.0, 40.0)),))
    run_events(settings, folder / "state", [[*events, tick(ISO.end(WEEK) - 1, final=True)]])
    return folder, ("report", "--state", folder / "state", "--config", folder / "weekcast.toml", "-o", folder)


def test_the_national_bulletin_has_a_map_ranked_regions_age_groups_and_news(weekcast, germany):
    folder, command = germany
    paths = weekcast(*command, "--national", "--region", "Germany", "--language", "de").stdout.split()
    assert paths == [str(folder / f"national_ili_DE_2022-09-04_de.{suffix}") for suffix in ("html", "csv")]
    page, table = ((folder / path).read_text() for path in paths)
    assert (
        "<h1>Grippeähnliche Erkrankungen, Deutschland</h1>" in page
        and "Die höchste Stufe ist „sehr hoch“: Bayern." in text_of(page)
    )
    assert re.search(r'class="level-very-high" d="[^"]+"><title>Bayern', page) and "Bretagne" not in page
    assert re.search(r"Bayern [\d,]+ sehr hoch .*Hamburg", text_of(page, "regions"))
    assert re.search(r"5-14 .* 60\+", text_of(page, "strata")) and "Epidemische Schwelle" in text_of(page, "new")
    assert "seit Wochen überfällig für: Sachsen" in text_of(page) and "Sprachmodell" in text_of(page)

    def estimates(text):
        return [
            row for row in csv.DictReader(text.splitlines()) if (row["region"], row["section"]) == ("DE-BY", "estimate")
        ]

    own = weekcast(*command, "--region", "DE-BY").stdout.split()[1]
    assert estimates(table) == estimates((folder / own).read_text()) != []
    again = weekcast(*command, "--national", "--region", "DE", "--language", "de", "--as-of", "2022-09-04")
    assert not again.stderr and (folder / paths[0]).read_text() == page


@pytest.mark.parametrize(
    ("flags", "code", "cause"),
    [(("--region", "BR"), 1, "no series lies in BR"), (("--stratum", "60+"), 2, "leave out --stratum")],
)
def test_mistakes_are_named(weekcast, germany, flags, code, cause):
    assert cause in weekcast(*germany[1], "--national", *flags, exit_code=code).stderr
