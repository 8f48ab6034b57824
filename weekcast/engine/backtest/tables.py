"""A backtest's results in words and tables, for the terminal and the HTML page alike."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from math import isnan, nan
from statistics import fmean, geometric_mean
from typing import Any, NamedTuple

import numpy as np

from weekcast.engine.backtest.results import MODEL, PERSISTENCE, WITHOUT_SIGNALS, Backtest, JointBacktest
from weekcast.models.contract import Estimate, History
from weekcast.models.evaluation.calibration import GrowthCheck, PeakCheck, growth_checks, peak_checks
from weekcast.models.evaluation.scoring import NEAR_PEAK_WEEKS, Scores, gain_interval
from weekcast.schemas.outputs import PROBABILITIES
from weekcast.schemas.wording import counted, table_cell

ESTIMATE_COLUMNS = ("week", "horizon", "estimate", *(f"q{probability}" for probability in PROBABILITIES))
_SCORES = ("weeks", "RMSE", "MAE", "Pearson", "Spearman", "WIS", "in 50%", "in 90%", "peak error")


class ScoreTable(NamedTuple):
    """The first two columns are labels, and the rest are numbers."""

    title: str
    header: tuple[str, ...]
    rows: list[tuple[str, ...]]


def estimate_table(result: Backtest | JointBacktest) -> tuple[tuple[str, ...], Iterator[tuple[Any, ...]]]:
    """The columns and rows of every estimate. With several series, the region and stratum come first."""
    if isinstance(result, Backtest):
        return ESTIMATE_COLUMNS, _rows(result.history, result.estimates)
    rows = (
        (series.region, series.stratum, *row)
        for series, estimates in result.estimates.items()
        for row in _rows(result.histories[series], estimates)
    )
    return ("region", "stratum", *ESTIMATE_COLUMNS), rows


def score_tables(result: Backtest | JointBacktest) -> list[ScoreTable]:
    """By season, by horizon if there are several, and over all weeks. Several series are set against persistence."""
    if isinstance(result, JointBacktest):
        return _joint_tables(result)
    tables = [_table("By season", "season", result.seasons, signed=True)]
    if result.horizons:
        tables.append(_table("By horizon", "horizon", result.horizons, signed=False))
    return [*tables, _table("All weeks", "season", {"all": result.scores}, signed=False)]


def heading(result: Backtest | JointBacktest) -> str:
    if isinstance(result, JointBacktest):
        history = next(iter(result.histories.values()))
        first, last = map(history.calendar.label, (result.weeks[0], result.weeks[-1]))
        related = ", ".join(sorted({name for one in result.histories.values() for name in one.related}))
        beside = f", beside {related}" if related else ""
        return f"Model {history.target.model}, {len(result.histories)} series{beside}, rounds from {first} to {last}."
    target, weeks = result.history.target, [result.history.calendar.label(week) for week in result.figures]
    signals = len(result.history.columns)
    return f"Model {target.model}, {counted(signals, 'signal')}, scored from {weeks[0]} to {weeks[-1]}."


def findings(result: Backtest | JointBacktest) -> list[str]:
    """What the tables come to."""
    lines = _joint_findings(result.results.values()) if isinstance(result, JointBacktest) else _own_findings(result)
    lines += _calibration(result.results.values() if isinstance(result, JointBacktest) else [result])
    if result.plan.leave_season_out:
        lines.append("Each season's model was trained on later seasons too, which no real nowcast can be.")
    return lines


def _rows(history: History, estimates: Sequence[Estimate]) -> Iterator[tuple[Any, ...]]:
    return ((history.calendar.label(one.week), one.horizon, one.estimate, *one.quantiles) for one in estimates)


def _own_findings(result: Backtest) -> list[str]:
    own, flat, lines = result.scores[MODEL], result.scores.get(PERSISTENCE), []
    if flat and flat.rmse:
        lines.append(f"The RMSE is {own.rmse / flat.rmse:.2f} times that of repeating the newest official figure.")
    if result.signal_gain is not None:
        lines.append(_verdict(result, result.signal_gain))
    if own.peak_errors:
        lines.append(
            f"The mean correlation within a season is {table_cell(own.season_pearson, '.3f')}, and the peak is within "
            f"{NEAR_PEAK_WEEKS} weeks in {own.peaks_near} of {counted(len(own.peak_errors), 'season')}."
        )
    return lines


def _verdict(result: Backtest, gain: float) -> str:
    """The signals help or harm only if chance does not explain it, and the MAE and WIS say the same."""
    own, alone, truth = result.scores[MODEL], result.scores[WITHOUT_SIGNALS], np.array([*result.figures.values()])
    errors = (np.array([one.estimate for one in result.nowcasts[name]]) - truth for name in (MODEL, WITHOUT_SIGNALS))
    low, high = gain_interval(*errors)
    verdict = "No clear difference from the signals"
    if low > 0 and gain >= 0.02 and own.mae < alone.mae and own.wis < alone.wis:
        verdict = "The signals help"
    elif high < 0 and gain <= -0.02 and own.mae > alone.mae and own.wis > alone.wis:
        verdict = "The signals do harm"
    changes = (_change(1 - _ratio(own.mae, alone.mae)), _change(1 - _ratio(own.wis, alone.wis)))
    return (
        f"{verdict}: with them the RMSE is {_change(gain)} (90% interval {_change(low)} to {_change(high)}), "
        f"the MAE {changes[0]} and the WIS {changes[1]}."
    )


def _change(gain: float) -> str:
    return "the same" if isnan(gain) else f"{abs(gain):.0%} {'lower' if gain >= 0 else 'higher'}"


def _joint_findings(results: Collection[Backtest]) -> list[str]:
    pairs = [(one.scores[MODEL], one.scores[WITHOUT_SIGNALS]) for one in results if WITHOUT_SIGNALS in one.scores]
    if isnan(ratio := _typical(_ratio(own.wis, alone.wis) for own, alone in pairs)):
        return []
    better = sum(own.wis < alone.wis for own, alone in pairs)
    return [f"With the signals the WIS is {_change(1 - ratio)}. It is lower in {better} of {len(pairs)} series."]


def _calibration(results: Collection[Backtest]) -> list[str]:
    growth, peaks, lines = list[GrowthCheck](), list[PeakCheck](), []
    for result in results:
        nowcasts = [one for one in result.estimates if one.horizon == 0]
        growth += growth_checks(nowcasts, result.final_figures)
        peaks += peak_checks(result.history.calendar, nowcasts, result.final_figures, result.season_names)
    if growth:
        inside = fmean(one.inside for one in growth)
        lines.append(f"The growth rate lay in its 90% interval in {inside:.0%} of {counted(len(growth), 'week')}.")
    for name, low, high in (("under 30%", 0, 0.3), ("30% to 70%", 0.3, 0.7), ("over 70%", 0.7, 1.1)):
        if some := [one for one in growth if low <= one.probability < high]:
            said, rose = fmean(one.probability for one in some), fmean(one.rose for one in some)
            lines.append(
                f"  Where the chance of rising was {name} ({said:.0%} on average), {rose:.0%} of {len(some):,} rose."
            )
    if peaks:
        weeks, heights, off = map(fmean, zip(*peaks, strict=True))
        lines.append(
            f"In {counted(len(peaks), 'week')} before a peak had clearly passed, its week lay in the 90% interval in "
            f"{weeks:.0%} and its height in {heights:.0%}. The week was {off:.1f} weeks off on average."
        )
    return lines


def _joint_tables(result: JointBacktest) -> list[ScoreTable]:
    """Series differ in size, so each counts by its ratio to persistence. A week whose figure was out does not count."""
    header, by_horizon, by_series = ("weeks", "MAE ÷ persistence", "in 50%", "in 90%"), dict[int, list[Any]](), []
    for series, one in result.results.items():
        groups = {horizon: scores for horizon, scores in (one.horizons or {0: one.scores}).items() if scores[MODEL].wis}
        for horizon, scores in groups.items():
            by_horizon.setdefault(horizon, []).append(scores)
        if groups:
            by_series.append((series.region, series.stratum, *_joint_cells(list(groups.values()))))
    horizons = [(str(horizon), MODEL, *_joint_cells(by_horizon[horizon])) for horizon in sorted(by_horizon)]
    return [
        ScoreTable("By series", ("region", "stratum", *header), by_series),
        ScoreTable("By horizon", ("horizon", "estimates", *header), horizons),
    ]


def _joint_cells(groups: Sequence[Mapping[str, Scores]]) -> tuple[str, ...]:
    own = [scores[MODEL] for scores in groups]
    weeks = [one.weeks for one in own]
    ratio = _typical(_ratio(scores[MODEL].mae, scores[PERSISTENCE].mae) for scores in groups if PERSISTENCE in scores)
    coverages = (fmean([one.coverage_50 for one in own], weeks), fmean([one.coverage_90 for one in own], weeks))
    return f"{sum(weeks):,}", table_cell(ratio, ".2f"), *(table_cell(value, ".0%") for value in coverages)


def _ratio(own: float, other: float) -> float:
    return own / other if other else nan


def _typical(ratios: Iterable[float]) -> float:
    return geometric_mean(known) if (known := [ratio for ratio in ratios if ratio > 0]) else nan


def _table(title: str, label: str, groups: Mapping[Any, Mapping[str, Scores]], signed: bool) -> ScoreTable:
    rows = [
        (str(group), name, *_cells(one, signed)) for group, scores in groups.items() for name, one in scores.items()
    ]
    return ScoreTable(title, (label, "estimates", *_SCORES), rows)


def _cells(scores: Scores, signed: bool) -> tuple[str, ...]:
    return (
        str(scores.weeks),
        *map(_amount, (scores.rmse, scores.mae)),
        *(table_cell(value, ".3f") for value in (scores.pearson, scores.spearman)),
        _amount(scores.wis),
        *(table_cell(value, ".0%") for value in (scores.coverage_50, scores.coverage_90)),
        f"{scores.peak_errors[0]:+}" if signed and scores.peak_errors else table_cell(scores.peak_error, ".1f"),
    )


def _amount(value: float) -> str:
    return table_cell(value, ".0f" if value >= 1000 else "#.4g")
