import csv
from statistics import NormalDist

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import outbreaks as benchmark
from weekcast.models.detectors import Detector, Weekly
from weekcast.schemas.settings.alerts import AlertSettings, FarringtonSettings
from weekcast.schemas.weeks import Calendar


def judge(counts, first=0, settings=None, exposure=1.0, watched=1):
    counts = np.asarray(counts, float).reshape(len(counts), -1)
    series = Weekly(Calendar.ISO, 2000, counts, np.broadcast_to(exposure, counts.shape))
    return Detector(settings or AlertSettings()).judge(series, first, np.full(len(counts) - first, watched))


@pytest.mark.parametrize("method", ["EARS C1", "EARS C2", "EARS C3", "Farrington Flexible"])
def test_the_alarms_on_salmonella_are_those_of_r(shared_data, method):
    name = method.replace("EARS", "Ears").replace(" ", "")
    rows = csv.DictReader((shared_data / "outbreaks" / f"{name}_pred.csv").read_text().splitlines())
    expected = [row["alarm"] == "1" for row in rows]
    counts, _, first_week = benchmark.salmonella(shared_data)
    assert benchmark.alarms(benchmark.METHODS[method], counts, len(expected), first_week)[:, 0].tolist() == expected


@pytest.mark.parametrize(
    ("years", "periods", "expected", "p_values"),
    [
        (3, 1, [35.166, 34.273, 35.554, 33.99, 34.698], [0.2633, 0.7145, 0.4051, 0.4317, 0.4133]),
        (5, 10, [37.4, 37.468, 38.003, 37.312, 37.3], [0.3976, 0.8619, 0.5649, 0.6488, 0.5847]),
    ],
)
def test_farrington_has_the_numbers_of_surveillance_1_20(years, periods, expected, p_values):
    t = np.arange(330)
    counts = np.rint(8 + t / 20 + 5 * np.sin(2 * np.pi * t / 52) + t * t * 7 % 11 + 30 * (t == 222))
    scores, _ = judge(counts, 325, AlertSettings("farrington", farrington=FarringtonSettings(years, periods)))
    assert scores.expected[:, 0] == pytest.approx(expected, abs=1e-3)
    assert [NormalDist().cdf(-z) for z in scores.z[:, 0]] == pytest.approx(p_values, abs=1e-4)


def test_the_default_has_half_the_false_alarms_of_c2_and_detects_as_much():
    counts, planted = benchmark.simulate(replicates=10, seed=7)
    ours, c2 = (benchmark.alarms(benchmark.METHODS[name], counts, benchmark.JUDGED) for name in ("default", "EARS C2"))
    assert ours[~planted].sum() <= c2[~planted].sum() / 2
    assert (ours & planted).any(axis=0).sum() >= (c2 & planted).any(axis=0).sum()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", ["default", "ears-c3"])
@given(st.lists(st.sampled_from([np.nan, 0, 0.25, 1, 7, 300, 1e15]), min_size=2, max_size=70), st.data())
def test_a_week_is_judged_by_earlier_weeks_alone(method, counts, data):
    cut, settings = data.draw(st.integers(1, len(counts) - 1)), AlertSettings(method)
    (whole, all_alarms), (part, alarms) = judge(counts, 0, settings), judge(counts[:cut], cut - 1, settings)
    np.testing.assert_array_equal(whole.z[cut - 1], part.z[0])
    assert all_alarms[cut - 1] == alarms[0]


def test_the_same_count_is_an_alarm_only_if_the_series_is_steady_and_the_volume_unchanged():
    steady, noisy = [50, 54, 47, 52] * 5, [20, 95, 35, 60] * 5
    grown = np.array([[1.0]] * 20 + [[2.2]])
    assert judge([*steady, 110], 20, watched=30)[1].item()
    assert not judge([*noisy, 110], 20, watched=30)[1].item()
    assert not judge([*steady, 110], 20, exposure=grown, watched=30)[1].item()


def test_more_series_need_more_evidence():
    assert [judge([10, 12, 9, 11] * 5 + [22], 20, watched=watched)[1].item() for watched in (1, 500)] == [True, False]


def test_an_outbreak_does_not_hide_the_next():
    assert np.flatnonzero(judge([20, 23, 18] * 5 + [400] + [20, 23, 18] * 2 + [70], watched=20)[1]).tolist() == [15, 22]
