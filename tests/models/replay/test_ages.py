"""A figure is corrected for as long as it has yet to fill up, however the releases come. All series are simulated."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import weekcast
from tests.histories import FIRST, ISO, in_region
from tests.models.replay.triangles import misses, published, triangle, unsettled
from weekcast.models.contract import Figures
from weekcast.models.registry import make_forecaster
from weekcast.schemas.times import DAY_SECONDS

SHARES = [0.2, 0.35, 0.3, 0.15]


def estimate_of(history, week, now):
    (found,) = (one for one in make_forecaster(history.target).current(history, now, None) if one.week == week)
    return found


@pytest.mark.parametrize("workdays", [False, True])
def test_a_line_list_whose_newest_weeks_have_no_case_is_not_scaled_up_as_if_fresh(workdays):
    random = np.random.default_rng(0)
    onsets = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(560) // 10, "D")
    cases = pd.DataFrame(
        {"onset_date": onsets, "report_date": onsets + pd.to_timedelta(random.integers(0, 21, 560), "D")}
    )
    if workdays:
        cases["report_date"] = cases.report_date.map(pd.offsets.BDay().rollforward)
    found = weekcast.nowcast(cases[cases.report_date <= "2024-03-10"].astype(str), cases=True, region="IE")
    estimates = found.set_index("week").estimate
    assert estimates["2024-W08"] == pytest.approx(70, rel=0.1)
    assert estimates["2024-W10"] == pytest.approx(70, rel=0.25)


@pytest.mark.parametrize(
    "releases",
    [range(0, 50, 2), range(0, 50, 4), [week for week in range(50) if week % 7 not in (2, 5)]],
    ids=["fortnightly", "monthly", "some skipped"],
)
def test_a_release_after_a_pause_spans_several_steps(releases):
    counts = triangle(SHARES, 1000)
    errors, inside = misses(unsettled(published(counts, releases), [one for one in releases if one > 24]), counts)
    assert abs(errors.mean()) < 0.02 and np.abs(errors).mean() < 0.05 and inside > 0.85


def test_a_week_that_appears_with_its_first_case_is_as_old_as_it_is():
    counts = triangle(SHARES, 3, weeks=90)
    estimates = unsettled(published(counts, zeros=False), range(20, 90))
    errors, inside = misses(
        [one for one in estimates if counts[one.week - FIRST, one.week - FIRST - one.horizon]], counts
    )
    assert abs(errors.mean()) < 0.1 and inside > 0.9


def test_a_small_count_that_releases_leave_unchanged_settles_and_a_large_one_waits():
    counts = [triangle(SHARES, size, seed=size)[:40] for size in (300, 4, 500)]
    histories = [published(counts[0], range(43)), published(counts[1], range(40)), published(counts[2], range(40))]
    histories = [in_region(history, f"Area {at}") for at, history in enumerate(histories)]
    _, small, large = make_forecaster(histories[0].target).currents(histories, FIRST + 42, [None] * 3)
    assert small[0].week == FIRST + 40
    assert {one.week: one.estimate for one in large}[FIRST + 39] == pytest.approx(counts[2][39, -1], rel=0.25)


@pytest.mark.parametrize("days", [-2, 1, 4])
def test_a_release_that_slips_by_some_days_is_read_as_usual(days):
    history = published(triangle(SHARES, 500, weeks=30))
    issued = history.figures.issued + days * DAY_SECONDS * (history.figures.issued == ISO.end(FIRST + 29))
    slipped = replace(history, figures=replace(history.figures, issued=issued))
    assert estimate_of(slipped, FIRST + 29, FIRST + 29) == estimate_of(history, FIRST + 29, FIRST + 29)


def test_what_was_learned_still_holds_when_figures_start_to_come_a_week_sooner():
    counts = triangle(SHARES, 1000)
    rows = published(counts).figures.rows()
    later = [row for row in rows if row[1] > ISO.end(row[0]) or row[0] >= FIRST + 40]
    estimates = unsettled(replace(published(counts), figures=Figures.of(later)), range(40, 44))
    assert np.abs(misses([one for one in estimates if one.horizon < 0], counts)[0]).max() < 0.06


@pytest.mark.parametrize("rewrite", [1, 3])
@pytest.mark.parametrize("weekdays", [range(7), (1, 4)], ids=["daily", "twice a week"])
def test_an_issue_in_the_middle_of_a_week_allows_for_the_days_that_it_adds(weekdays, rewrite):
    random, added = np.random.default_rng(0), np.zeros((25, 400))
    for week in range(25):
        np.add.at(added[week], (7 * week + random.uniform(0, 7, 2000) + random.gamma(2, 3.5, 2000)).astype(int), 1)
    counts = np.rint(added.cumsum(axis=1) / np.where(np.arange(400) < 7 * 21 + 3, rewrite, 1))
    for last in (7 * 24 + 1, 7 * 24 + 4):
        history = published(counts, [day for day in range(last + 1) if day % 7 in weekdays], per_week=7)
        found = estimate_of(history, FIRST + 23, FIRST + 23)
        assert found.estimate == pytest.approx(2000, rel=0.04)
        assert history.figures.known()[FIRST + 23] <= found.quantiles[0] < 2000 < found.quantiles[-1]


def test_a_young_list_is_expected_to_fill_up_beyond_the_ages_seen_so_far():
    counts = triangle([0.1, 0.2, 0.25, 0.2, 0.15, 0.1], 300)
    assert misses(unsettled(published(counts), range(4, 8)), counts)[1] > 0.8
