"""Kim and Ahn's evaluation: blocks of twelve weeks on a growing training set, beside two baselines."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from statistics import fmean

from weekcast.models.contract import History, Past
from weekcast.models.papers.directions import NewsSvmParameters, fit_directions
from weekcast.models.papers.steps import changes
from weekcast.models.periods import Periods
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.weeks import Calendar

SVM, LAST, USUAL = "news-svm", "last direction", "usual direction"


@dataclass
class BlockErrors:
    """How one way of choosing directions did, when it steps from the previous week's figure and through a block."""

    week_right: list[bool] = field(default_factory=list)
    week_errors: list[float] = field(default_factory=list)
    block_right: list[bool] = field(default_factory=list)
    block_rmses: list[float] = field(default_factory=list)


def score_blocks(history: History, parameters: NewsSvmParameters, first: int, last: int) -> dict[str, BlockErrors]:
    """Each block is predicted by a fit to the figures known in its first week. Those too early to fit are left out."""
    periods = Periods(history.calendar, history.target)
    truth = {week: value for week, value in history.figures.known().items() if not periods.excluded(week)}
    moved = changes(truth)
    tallies: dict[str, BlockErrors] = defaultdict(BlockErrors)
    for start in range(first, last + 1, parameters.refit_weeks):
        end = min(start + parameters.refit_weeks - 1, last)
        scored = [week for week in range(start, end + 1) if week in truth]
        known = {
            week: value
            for week, value in history.figures.known(history.calendar.end(start)).items()
            if week < start and week in truth and periods.definition(week) == periods.definition(start)
        }
        if not scored:
            continue
        try:
            model = fit_directions(parameters, Past(history, start, known), known)
        except WeekcastError:
            continue
        weeks, seen = range(max(known) + 1, end + 1), changes(known)
        usual = _usual_directions(history.calendar, seen)
        answers = {
            SVM: model.rising(Past(history, end, known), weeks),
            LAST: [seen[max(seen)] > 0] * len(weeks),
            USUAL: [usual[_number(history.calendar, week)] > 0 for week in weeks],
        }
        for name, answer in answers.items():
            tally, rising = tallies[name], dict(zip(weeks, answer, strict=True))
            rates = dict(zip(weeks, model.steps.walk(known[max(known)], answer), strict=True))
            tally.block_rmses.append(_rmse([rates[week] - truth[week] for week in scored]))
            tally.block_right += [rising[week] == (moved[week] > 0) for week in scored if week in moved]
            for week in (week for week in scored if week in moved):
                rises = moved[week - 1] > 0 if name == LAST and week - 1 in moved else rising[week]
                tally.week_right.append(rises == (moved[week] > 0))
                tally.week_errors.append(model.steps.walk(truth[week - 1], [rises])[0] - truth[week])
    return dict(tallies)


def block_table(history: History, parameters: NewsSvmParameters, first: int, last: int) -> str:
    """The scores of `score_blocks`, for a person to read."""
    tallies = score_blocks(history, parameters, first, last)
    if not tallies or not tallies[SVM].week_right:
        return ""
    weeks = len(tallies[SVM].week_right)
    return "\n".join(
        [
            f"Directions of {weeks} weeks, in blocks of {parameters.refit_weeks}, each trained on all before it:",
            f"{'':<16}{'through a block':>24}{'from the last figure':>28}",
            f"{'':<16}{'accuracy':>12}{'mean RMSE':>12}{'accuracy':>18}{'RMSE':>10}",
            *(
                f"{name:<16}{fmean(tally.block_right):>12.3f}{fmean(tally.block_rmses):>12.4g}"
                f"{fmean(tally.week_right):>18.3f}{_rmse(tally.week_errors):>10.4g}"
                for name, tally in tallies.items()
            ),
        ]
    )


def _number(calendar: Calendar, week: int) -> int:
    return min(calendar.year_and_number(week)[1], 52)


def _usual_directions(calendar: Calendar, moved: Mapping[int, float]) -> Counter[int]:
    """For each week number, its rises less its falls."""
    balance: Counter[int] = Counter()
    for week, change in moved.items():
        balance[_number(calendar, week)] += 1 if change > 0 else -1
    return balance


def _rmse(errors: list[float]) -> float:
    return float(fmean(error**2 for error in errors) ** 0.5)
