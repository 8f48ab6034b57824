"""The default model's accuracy on the eight evaluation cases, and on US states' flu and Lyme disease figures.

python benchmarks/nowcast_accuracy.py $DATA
"""

import json
import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean, geometric_mean

from weekcast.connectors.history_files import read_history
from weekcast.connectors.tables import read_official, read_official_series
from weekcast.engine.backtest import MODEL, PERSISTENCE, WITHOUT_SIGNALS, Backtest, Plan, backtest
from weekcast.models.scoring import Scores
from weekcast.schemas.settings import Target
from weekcast.schemas.weeks import Calendar

DESIGN_STATES = {f"US-{code}" for code in ("AZ", "CA", "GA", "ID", "IL", "MT", "OH", "TX", "VA", "VT")}
"""Their flu figures helped to choose the model's settings, so they are left out."""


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
    for folder in sorted((data / "series").iterdir()):
        case = json.loads((folder / "case.json").read_text())
        calendar, anchors = Calendar(case["calendar"]), case["anchors"]
        official = read_official(folder / "official.csv", calendar)
        history = read_history(calendar, Target("ili", delay=case["delay"]), official, folder / "signals.csv")
        plan = Plan(score_from=calendar.parse(case["first"]), score_until=calendar.parse(case["last"]), horizons=True)
        result = backtest(history, plan=plan)
        rmse = [result.scores[name].rmse for name in (MODEL, WITHOUT_SIGNALS, PERSISTENCE)]
        published = anchors["argo"], anchors.get("paper", "")
        row(folder.name, *rmse, *published, f"{rmse[0] / anchors['argo']:.2f}", *coverage([result.scores[MODEL]]))
        for horizon, scores in result.horizons.items():
            by_horizon[horizon].append(scores)
    print()
    row("Horizon", "RMSE ÷ persistence", "In 50%", "In 90%")
    for horizon in range(-4, 5):
        found = by_horizon[horizon]
        row(horizon, gain(found, PERSISTENCE) if horizon >= 0 else "", *coverage([one[MODEL] for one in found]))


def states(data: Path) -> None:
    """Each state's ILI rate two weeks late, with the national search volumes as signals."""
    calendar, results = Calendar.MMWR, list[Backtest]()
    plan = Plan(score_from=calendar.parse("2012-W40"), score_until=calendar.parse("2015-W39"))
    for series in read_official_series(data / "formats/official/ILINet-states.csv", calendar):
        if series.region not in DESIGN_STATES and series.figures[0].week < calendar.parse("2011-W01"):
            target = Target("ili", series.region, delay=2)
            history = read_history(calendar, target, series.figures, data / "series/search-us/signals.csv")
            results.append(backtest(history, plan=plan))
    summarise("ILI", [result.scores for result in results])


def first_year(data: Path) -> None:
    """Lyme disease counts of 2015, two weeks late, with no signal and no earlier figure."""
    calendar, scores = Calendar.MMWR, []
    for series in read_official_series(data / "formats/official/nndss-lyme-2015.csv", calendar):
        cases = sum(figure.value for figure in series.figures)
        if series.target == "lyme" and str(series.region).startswith("US-") and cases > 50:
            scores.append(backtest(read_history(calendar, Target("lyme", delay=2), series.figures, None)).scores)
    summarise("Lyme, first year", scores)


def summarise(name: str, scores: list[dict[str, Scores]]) -> None:
    ratios = [one[MODEL].rmse / one[PERSISTENCE].rmse for one in scores]
    alone = gain(scores, WITHOUT_SIGNALS) if WITHOUT_SIGNALS in scores[0] else ""
    summary = gain(scores, PERSISTENCE), f"{max(ratios):.2f}", sum(ratio > 1 for ratio in ratios), alone
    row(name, len(scores), *summary, *coverage([one[MODEL] for one in scores]))


if __name__ == "__main__":
    cases(Path(sys.argv[1]))
    print()
    row("Series", "States", "RMSE ÷ persistence", "Worst", "Above 1", "RMSE ÷ without signals", "In 50%", "In 90%")
    states(Path(sys.argv[1]))
    first_year(Path(sys.argv[1]))
