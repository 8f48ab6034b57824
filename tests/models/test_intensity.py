import csv
from statistics import NormalDist, fmean, stdev

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from weekcast.models.contract import Figures
from weekcast.models.intensity import Intensity, Thresholds, moving_epidemic, probability_above
from weekcast.schemas.settings import Target
from weekcast.schemas.weeks import Calendar
from weekcast.studies.simulation import flu_rates

ISO = Calendar.ISO
FIRST, WEEK = ISO.parse("2015-W32"), ISO.parse("2020-W02")


def rows(factor=lambda week: 1):
    return [(w, ISO.end(w + 2), rate * factor(w)) for w, rate in enumerate(flu_rates(260).tolist(), FIRST)]


def thresholds(figures=None, as_of=np.inf, **target):
    return Intensity(ISO, Target("ili", **target), Figures.of(figures or rows())).thresholds(WEEK, as_of)


def test_thresholds_are_upper_limits_of_the_highest_values_before_and_in_the_epidemics():
    epidemic = (60, 80, 90, 100, 110, 120, 110, 100, 90, 80, 60)
    found = moving_epidemic({str(n): (*[1] * 10, n, n + 1, n + 2, *epidemic, *[1] * 10) for n in range(1, 11)})
    before, logs = [n + i for n in range(1, 11) for i in range(3)], np.log([110, 110, 120] * 10).tolist()
    assert found.epidemic == pytest.approx(fmean(before) + 1.645 * stdev(before), rel=1e-3)
    limits = [NormalDist.from_samples(logs).inv_cdf(level) for level in (0.4, 0.9, 0.975)]
    assert found.levels == pytest.approx(np.exp(limits), rel=1e-3)


def test_only_earlier_seasons_and_figures_issued_by_then_count():
    usual = thresholds()
    assert usual.seasons == ("2015/16", "2016/17", "2017/18", "2018/19")
    assert 1 < usual.epidemic < usual.levels[0] < usual.levels[1] < usual.levels[2]
    assert thresholds(rows(lambda week: 9 if week > WEEK - 15 else 1)) == usual
    revised = [*rows(), (FIRST + 24, ISO.end(WEEK) + 1, 60.0)]
    assert thresholds(revised, ISO.end(WEEK)) == usual != thresholds(revised)


def test_a_season_with_no_epidemic_is_left_out_and_a_mild_one_is_not():
    def with_2016(share):
        return thresholds(rows(lambda week: share if FIRST + 52 <= week < FIRST + 104 else 1))

    assert with_2016(0.002).seasons == ("2015/16", "2017/18", "2018/19")
    assert with_2016(0.002).levels[2] < 2 * thresholds().levels[2]
    assert "2016/17" in with_2016(0.2).seasons


def test_the_targets_periods_are_honoured():
    assert thresholds(exclude=(("2017-W01", "2017-W12"),)).seasons == ("2015/16", "2017/18", "2018/19")
    assert thresholds(definition_changes=("2017-W30",)).seasons == ("2017/18", "2018/19")
    assert thresholds(definition_changes=("2018-W30",)) == Thresholds()
    assert thresholds(season_start=1) == thresholds()


def winters_only(figures, first=40, last=20):
    return [row for row in figures if not last < ISO.year_and_number(row[0])[1] < first]


def test_only_the_surveillance_weeks_count_in_either_hemisphere():
    raised = [(week, issued, value + 2) for week, issued, value in rows()]
    north = thresholds(raised)
    assert north == thresholds(winters_only(raised)) == thresholds(raised, season_start=40)
    assert north.epidemic < thresholds(raised, season_weeks=(30, 29)).epidemic
    south = [(week - 26, issued - 26 * 7 * 86_400, value) for week, issued, value in raised]
    assert thresholds(south).epidemic == pytest.approx(north.epidemic, rel=0.05)


def test_the_seasons_weeks_can_be_set():
    assert thresholds(season_weeks=(45, 12)) == thresholds(winters_only(rows(), 45, 12)) != thresholds()
    with pytest.raises(ValueError, match="12 weeks or more"):
        Target("ili", season_weeks=(50, 3))


def test_us_ili_has_the_threshold_of_r_mem(shared_data):
    mmwr = Calendar("mmwr")
    with open(shared_data / "series/search-us/official.csv") as file:
        table = [(mmwr.parse(row["week"]), 0.0, float(row["value"])) for row in csv.DictReader(file)]
    assert Intensity(mmwr, Target("ili"), Figures.of(table)).thresholds(mmwr.parse("2015-W44")).epidemic == 2.125


def test_given_values_win():
    assert thresholds(threshold=2, levels=(4, 6, 8)) == Thresholds(2, (4, 6, 8))
    assert thresholds(threshold=2).levels == thresholds().levels
    assert [Thresholds(2, (4, 6, 8)).level_of(value) for value in (0, 3, 9)] == ["baseline", "low", "very high"]


@given(st.lists(st.floats(0, 12), min_size=23, max_size=23).map(sorted))
def test_the_probabilities_of_the_levels_add_up(quantiles):
    levels = Thresholds(2, (4, 4, 8)).probabilities(quantiles)
    assert min(levels.values()) >= 0
    assert sum(levels.values()) == pytest.approx(1)
    assert 1 - levels["baseline"] == pytest.approx(probability_above(quantiles, 2), abs=1e-3)
