import json
from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import hubs
from tests.hubs import ADMISSIONS, CHANGE, CHANGES, SHARE
from weekcast.connectors.hubs.flusight import CHANGE_RATES, change_probabilities
from weekcast.connectors.hubs.quantiles import LEVELS
from weekcast.connectors.hubs.rules import read_hub
from weekcast.connectors.hubs.submission import Forecast, check_submission
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.outputs import PROBABILITIES

DAY = date(2025, 1, 11)
TASK = {"reference_date": "2025-01-11", "location": "01", "horizon": "1", "target_end_date": "2025-01-18"}
RISING = dict(zip(LEVELS, range(23), strict=True))
EVEN = dict.fromkeys(CHANGES, 0.2)


def forecast(values=RISING, kind="quantile", **task):
    return Forecast(TASK | {"target": ADMISSIONS} | task, kind, values)


@pytest.fixture
def folder(tmp_path):
    return hubs.flusight(tmp_path)


def check(folder, *forecasts):
    hub = read_hub(folder)
    check_submission(hub, hub.rounds[DAY], forecasts)


def edit(folder, change):
    rules = json.loads((path := folder / "hub-config/tasks.json").read_text())
    change(rules["rounds"][0])
    path.write_text(json.dumps(rules))


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (forecast(target=CHANGE), "output type `quantile` for `wk flu hosp rate change`"),
        (forecast(location="99"), "location `99`"),
        (forecast(age_group="0-4"), "age_group `0-4`"),
        (forecast(horizon="2"), "does not follow from its horizon"),
        (forecast(reference_date="2025-01-04"), "is not the round's"),
        (forecast(RISING | {"0.999": 30}), "no quantile `0.999`"),
        (forecast({"0.5": 3}), "`0.01` is required"),
        (forecast(RISING | {"0.5": 99}), "fall as their levels rise"),
        (forecast(RISING | {"0.01": -1}), "must lie from 0"),
        (forecast(RISING | {"0.01": float("nan")}), "not a number"),
        (forecast(RISING | {"0.01": 0.5}), "whole numbers"),
        (forecast(RISING | {"0.99": 10**7}), "less than the population"),
        (forecast(target=SHARE), "from 0 to 1"),
        (forecast(EVEN | {"stable": 0.3}, "pmf", target=CHANGE), "add up to 1"),
        (forecast(location="US"), "there twice"),
    ],
)
def test_each_rule_is_checked(folder, bad, cause):
    good = [forecast(location="US"), forecast(EVEN, "pmf", target=CHANGE, location="US")]
    check(folder, *good)
    with pytest.raises(WeekcastError, match=cause):
        check(folder, *good, bad)


def test_required_values_must_come_with_whatever_is_given(folder):
    edit(folder, lambda rules: rules["model_tasks"][1]["task_ids"].update(location={"required": ["US", "01"]}))
    check(folder, forecast(), forecast(location="US"))
    with pytest.raises(WeekcastError, match="location US, horizon 1: its quantile is required"):
        check(folder, forecast())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda rules: rules.pop("model_tasks"), "model_tasks"),
        (lambda rules: rules.update(round_id="round-1"), "must be dates"),
        (lambda rules: rules.update(file_format=["parquet"]), "takes no CSV"),
    ],
)
def test_rules_that_cannot_be_followed_are_refused(folder, change, cause):
    edit(folder, change)
    with pytest.raises(WeekcastError, match=cause):
        read_hub(folder)


def test_a_real_teams_file_passes_flusights_real_rules(shared_data):
    found = {}
    for row in hubs.rows(shared_data / "formats/hubverse/model-output.csv"):
        kind, name, value = (row.pop(column) for column in ("output_type", "output_type_id", "value"))
        found.setdefault((*row.values(), kind), Forecast(row, kind, {})).values[name] = float(value)
    check(shared_data / "formats/hubverse/flusight", *found.values())


@given(st.integers(0, 3), st.integers(0, 3000), st.floats(0.5, 2), st.sampled_from([6e5, 5e6, 4e7]))
def test_rate_changes_are_the_shares_of_draws_in_flusights_categories(horizon, before, growth, population):
    draws = np.rint((before + 5) * growth * np.exp(np.random.default_rng(0).normal(0, 0.3, 20_000)))
    (small, large), change = CHANGE_RATES[horizon], draws - before
    rate = abs(change) / population * 1e5
    category = np.where((rate < small) | (abs(change) < 10), 0, np.sign(change) * (1 + (rate >= large)))
    found = change_probabilities(np.quantile(draws, PROBABILITIES).tolist(), before, horizon, population)
    assert found == pytest.approx([np.mean(category == one) for one in range(-2, 3)], abs=0.06)
    assert min(found) >= 0 and sum(found) == pytest.approx(1)
