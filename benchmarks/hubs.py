"""The default model in the forecast hubs' own contests, on the figures as the teams saw them.

    python benchmarks/hubs.py $DATA
    python benchmarks/hubs.py $DATA --leave-one-out

A score is the WIS over that of the hub's ensemble: the geometric mean over the series. The second form sets the
constants that matter most by four contests, between their first and their shipped values, and scores the fifth.
"""

import argparse
import csv
import gzip
import json
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, geometric_mean
from typing import Any, NamedTuple

import numpy as np

from weekcast.engine.backtest import Plan, backtest_many
from weekcast.models import tuning
from weekcast.models.contract import History
from weekcast.operations.backtest import BacktestRequest, read_histories
from weekcast.schemas.outputs import PROBABILITIES
from weekcast.schemas.settings import Settings
from weekcast.schemas.settings.imports import TableOptions
from weekcast.schemas.weeks import Calendar

CHOICES: dict[str, list[Any]] = {
    "VIEW_WEIGHTS": [(1.0, 1.0, 0.6)],
    "LIKENESS_FREEDOM": [0.0],
    "HOLIDAY_FREEDOM": [0.0],
    "USUAL_OUTLOOK_ERROR": [1.08],
    "REVISION_RECENT_WEIGHT": [0.0],
    "OUTLOOK_DOUBT": [0.73],
}
"""The values that these constants had before any contest was looked at."""


class Result(NamedTuple):
    wis: float
    coverage_50: float
    coverage_95: float


@dataclass(frozen=True)
class Contest:
    name: str
    case: dict[str, Any]
    histories: list[History]
    tasks: list[dict[str, str]]

    @classmethod
    def read(cls, folder: Path) -> "Contest":
        case = json.loads((folder / "case.json").read_text())
        request = BacktestRequest(folder / "official.csv.gz", table=TableOptions(target=case["target"]))
        with gzip.open(folder / "tasks.csv.gz", "rt") as file:
            tasks = list(csv.DictReader(file))
        return cls(folder.name, case, read_histories(Settings(calendar=Calendar(case["calendar"])), request), tasks)

    @property
    def best(self) -> float:
        return min(1.0, *self.case["teams"].values())

    def run(self) -> Result:
        """A week that gets no estimate has its figure taken as final."""
        calendar = self.histories[0].calendar
        plan = Plan(score_from=calendar.parse(self.case["first_round"]), horizons=True, baselines=False)
        result = backtest_many(self.histories, plan=plan)
        made = {(*key[1:], one.week, one.horizon): one for key, own in result.estimates.items() for one in own}
        figures = {key[1:]: history.figures for key, history in result.histories.items()}
        asked = np.isin(PROBABILITIES, self.case["levels"])
        ours, theirs, inside = Counter[Any](), Counter[Any](), []
        for task in self.tasks:
            series, week, horizon = (
                (task["region"], task["stratum"]),
                calendar.parse(task["week"]),
                int(task["horizon"]),
            )
            estimate = made.get((*series, week, horizon))
            values = estimate.quantiles if estimate else figures[series].known(calendar.end(week - horizon))[week]
            above = float(task["truth"]) - np.broadcast_to(values, len(PROBABILITIES))
            ours[series] += 2 * np.mean((above * (np.array(PROBABILITIES) - (above < 0)))[asked])
            theirs[series] += float(task["peer"])
            inside.append([above[at] >= -0.05 and above[-1 - at] <= 0.05 for at in (6, 1)])
        return Result(geometric_mean(ours[key] / theirs[key] for key in ours), *map(fmean, zip(*inside, strict=True)))


@contextmanager
def tuned(values: Mapping[str, Any]) -> Iterator[None]:
    shipped = {name: getattr(tuning, name) for name in values}
    vars(tuning).update(values)
    try:
        yield
    finally:
        vars(tuning).update(shipped)


def left_out_scores(contests: list[Contest], shipped: list[Result]) -> list[float]:
    """For each contest, every constant takes the value that does best on the other four."""
    tried: dict[str, list[tuple[Any, list[float]]]] = {}
    for name, values in CHOICES.items():
        tried[name] = [(getattr(tuning, name), [result.wis for result in shipped])]
        for value in values:
            with tuned({name: value}):
                tried[name].append((value, [contest.run().wis for contest in contests]))
            print(name, value, *(f"{wis:.3f}" for wis in tried[name][-1][1]), flush=True)
    scores = []
    for at, contest in enumerate(contests):
        others = np.arange(len(contests)) != at
        chosen = {name: min(runs, key=lambda run: np.prod(run[1], where=others))[0] for name, runs in tried.items()}
        with tuned(chosen):
            scores.append(contest.run().wis)
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--leave-one-out", action="store_true")
    arguments = parser.parse_args()
    contests = list(map(Contest.read, sorted((arguments.data / "contests").iterdir())))
    results = [contest.run() for contest in contests]
    print("| Contest | weekcast | Best entry | Baseline | Place | In 50% | In 95% |")
    for contest, (wis, *coverages) in zip(contests, results, strict=True):
        field, baseline = [1.0, *contest.case["teams"].values()], contest.case["teams"][contest.case["baseline"]]
        place = f"{1 + sum(team < wis for team in field)} of {len(field) + 1}"
        cells = (contest.name, f"{wis:.3f}", contest.best, baseline, place, *(f"{one:.0%}" for one in coverages))
        print("|", " | ".join(map(str, cells)), "|")
    bests = geometric_mean(contest.best for contest in contests)
    print(f"Against the best entries: {geometric_mean(result.wis for result in results) / bests:.3f}")
    if arguments.leave_one_out:
        scores = left_out_scores(contests, results)
        print("Left out in turn:", *(f"{wis:.3f}" for wis in scores), f"or {geometric_mean(scores) / bests:.3f}")


if __name__ == "__main__":
    main()
