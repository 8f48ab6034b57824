"""A backtest's results in words and tables, for the terminal and the HTML page alike."""

from collections.abc import Iterator, Mapping
from math import isnan
from typing import Any, NamedTuple

from weekcast.engine.backtest import MODEL, PERSISTENCE, Backtest
from weekcast.models.evaluation.scoring import NEAR_PEAK_WEEKS, Scores
from weekcast.schemas.outputs import PROBABILITIES
from weekcast.schemas.wording import counted

ESTIMATE_COLUMNS = ("week", "horizon", "estimate", *(f"q{probability}" for probability in PROBABILITIES))
_SCORES = ("weeks", "RMSE", "MAE", "Pearson", "Spearman", "WIS", "in 50%", "in 90%", "peak error")


class ScoreTable(NamedTuple):
    """The first two columns are labels, and the rest are numbers."""

    title: str
    header: tuple[str, ...]
    rows: list[tuple[str, ...]]


def estimate_rows(result: Backtest) -> Iterator[tuple[Any, ...]]:
    """A row of `ESTIMATE_COLUMNS` for each estimate."""
    return ((result.history.calendar.label(e.week), e.horizon, e.estimate, *e.quantiles) for e in result.estimates)


def score_tables(result: Backtest) -> list[ScoreTable]:
    """By season, by horizon if there are several, and over all weeks."""
    tables = [_table("By season", "season", result.seasons, signed=True)]
    if result.horizons:
        tables.append(_table("By horizon", "horizon", result.horizons, signed=False))
    return [*tables, _table("All weeks", "season", {"all": result.scores}, signed=False)]


def heading(result: Backtest) -> str:
    target, weeks = result.history.target, [result.history.calendar.label(week) for week in result.figures]
    signals = len(result.history.columns)
    return f"Model {target.model}, {counted(signals, 'signal')}, scored from {weeks[0]} to {weeks[-1]}."


def findings(result: Backtest) -> list[str]:
    """What the tables come to."""
    own, flat, gain = result.scores[MODEL], result.scores.get(PERSISTENCE), result.signal_gain
    lines = []
    if flat and flat.rmse:
        lines.append(f"The RMSE is {own.rmse / flat.rmse:.2f} times that of repeating the newest official figure.")
    if gain is not None:
        verdict = "help" if gain >= 0.02 else "do harm" if gain <= -0.02 else "make little difference"
        lines.append(
            f"The signals {verdict}: the RMSE is {abs(gain):.0%} {'lower' if gain >= 0 else 'higher'} with them."
        )
    lines.append(
        f"The mean correlation within a season is {_cell(own.season_pearson, '.3f')}, and the peak is within "
        f"{NEAR_PEAK_WEEKS} weeks in {own.peaks_near} of {len(own.peak_errors)} seasons."
    )
    if result.plan.leave_season_out:
        lines.append("Each season's model was trained on later seasons too, which no real nowcast can be.")
    return lines


def _table(title: str, label: str, groups: Mapping[Any, Mapping[str, Scores]], signed: bool) -> ScoreTable:
    rows = [
        (str(group), name, *_cells(one, signed)) for group, scores in groups.items() for name, one in scores.items()
    ]
    return ScoreTable(title, (label, "estimates", *_SCORES), rows)


def _cells(scores: Scores, signed: bool) -> tuple[str, ...]:
    return (
        str(scores.weeks),
        *map(_amount, (scores.rmse, scores.mae)),
        *(_cell(value, ".3f") for value in (scores.pearson, scores.spearman)),
        _amount(scores.wis),
        *(_cell(value, ".0%") for value in (scores.coverage_50, scores.coverage_90)),
        f"{scores.peak_errors[0]:+}" if signed else f"{scores.peak_error:.1f}",
    )


def _amount(value: float) -> str:
    return _cell(value, ".0f" if value >= 1000 else "#.4g")


def _cell(value: float, form: str) -> str:
    return "-" if isnan(value) else format(value, form)
