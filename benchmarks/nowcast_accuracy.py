"""The default model's accuracy on the eight evaluation cases, on held-out US areas, and on Lyme disease counts.

python benchmarks/nowcast_accuracy.py $DATA
"""

import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean, geometric_mean

import numpy as np
from nowcast_cases import VARIANTS, Case, evaluation_cases, held_out_areas
from nowcast_lasso import weekly_lasso

from weekcast.connectors.history_files import read_history
from weekcast.connectors.tables import read_official_series
from weekcast.engine.backtest import MODEL, PERSISTENCE, WITHOUT_SIGNALS, Plan, backtest
from weekcast.models.evaluation.scoring import Scores
from weekcast.schemas.settings import Target
from weekcast.schemas.weeks import Calendar

VARIANT_AREAS = 10


def row(*cells: object) -> None:
    print("|", " | ".join(f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def coverage(scores: list[Scores]) -> list[str]:
    weeks = [one.weeks for one in scores]
    return [f"{fmean([getattr(one, name) for one in scores], weeks):.0%}" for name in ("coverage_50", "coverage_90")]


def gain(results: list[dict[str, Scores]], baseline: str) -> str:
    return f"{geometric_mean(one[MODEL].rmse / one[baseline].rmse for one in results):.2f}"


def cases(data: Path) -> None:
    row("Case", "RMSE", "Without signals", "Persistence", "ARGO", "Paper", "÷ ARGO", "In 50%", "In 90%")
    by_horizon = defaultdict(list)
    for name, case, anchors in evaluation_cases(data):
        result = backtest(case.history, plan=Plan(score_from=case.first, score_until=case.last, horizons=True))
        rmse = [result.scores[who].rmse for who in (MODEL, WITHOUT_SIGNALS, PERSISTENCE)]
        published = anchors["argo"], anchors.get("paper", "")
        row(name, *rmse, *published, f"{rmse[0] / anchors['argo']:.2f}", *coverage([result.scores[MODEL]]))
        for horizon, scores in result.horizons.items():
            by_horizon[horizon].append(scores)
    print()
    row("Horizon", "RMSE ÷ persistence", "In 50%", "In 90%")
    for horizon in range(-4, 5):
        found = by_horizon[horizon]
        row(horizon, gain(found, PERSISTENCE) if horizon >= 0 else "", *coverage([one[MODEL] for one in found]))


def held_out(data: Path) -> None:
    row("Series", "Cases", "÷ lasso", "Worst", "Above 1", "÷ persistence", "÷ without signals", "In 50%", "In 90%")
    states, regions = (list(held_out_areas(data, f"ILINet-{kind}.csv")) for kind in ("states", "regions"))
    summarise("US regions", regions)
    summarise("US states", states)
    areas = regions + states
    for number, (name, variant) in enumerate(VARIANTS.items()):
        random = np.random.default_rng(100 + number)
        summarise(name, [variant(areas[at], random) for at in random.choice(len(areas), VARIANT_AREAS, replace=False)])


def summarise(name: str, found: list[Case]) -> None:
    scores, ratios = [], []
    for case in found:
        result = backtest(case.history, plan=Plan(score_from=case.first, score_until=case.last))
        errors = np.subtract(weekly_lasso(case.history, list(result.figures)), list(result.figures.values()))
        scores.append(result.scores)
        ratios.append(result.scores[MODEL].rmse / np.sqrt(np.mean(errors**2)))
    lasso = f"{geometric_mean(ratios):.2f}", f"{max(ratios):.2f}", sum(ratio > 1 for ratio in ratios)
    baselines = gain(scores, PERSISTENCE), gain(scores, WITHOUT_SIGNALS)
    row(name, len(found), *lasso, *baselines, *coverage([one[MODEL] for one in scores]))


def first_year(data: Path) -> None:
    """Lyme disease counts of 2015, two weeks late, with no signal and no earlier figure."""
    calendar, scores = Calendar.MMWR, []
    for series in read_official_series(data / "formats/official/nndss-lyme-2015.csv", calendar):
        cases = sum(figure.value for figure in series.figures)
        if series.target == "lyme" and str(series.region).startswith("US-") and cases > 50:
            scores.append(backtest(read_history(calendar, Target("lyme", delay=2), series.figures, None)).scores)
    covered = coverage([one[MODEL] for one in scores])
    row("Lyme, first year", len(scores), "", "", "", gain(scores, PERSISTENCE), "", *covered)


if __name__ == "__main__":
    cases(Path(sys.argv[1]))
    print()
    held_out(Path(sys.argv[1]))
    first_year(Path(sys.argv[1]))
