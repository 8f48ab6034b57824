"""Which stored figures an earlier moment does not see, and why."""

from collections import defaultdict
from collections.abc import Sequence

from weekcast.engine.board.board import Board
from weekcast.engine.messages import IssuedFigure
from weekcast.schemas.series import Series
from weekcast.schemas.times import format_time
from weekcast.schemas.wording import amount, counted, series_name

_UNDATED, _LATER, _RUNNING, _REVISED = range(4)


def figures_left_out(board: Board, chosen: Sequence[Series], as_of: float) -> list[str]:
    """A sentence for each reason, to follow "leaves out". Weeks that had not begun go without saying."""
    calendar = board.settings.calendar
    found: dict[int, list[tuple[int, IssuedFigure]]] = defaultdict(list)
    for series in chosen:
        issues = [(week, figure) for week, figure in board.figures.issues(series) if calendar.start(week) < as_of]
        issues = [(week, figure) for week, figure in issues if figure.value is not None and not figure.unfinished]
        known = {week: figure for week, figure in issues if figure.issued <= as_of}
        first_issues = dict(reversed(issues))
        for week, newest in dict(issues).items():
            if calendar.end(week) > as_of:
                found[_RUNNING] += [(week, known[week])] if week in known else []
            elif week not in known:
                found[_LATER if first_issues[week].dated else _UNDATED].append((week, first_issues[week]))
            elif newest.value != known[week].value:
                found[_REVISED].append((week, newest))
    return [_sentence(board, reason, figures) for reason, figures in sorted(found.items()) if figures]


def _sentence(board: Board, reason: int, figures: list[tuple[int, IssuedFigure]]) -> str:
    calendar = board.settings.calendar
    week, figure = max(figures, key=lambda row: (row[0], row[1].value or 0))
    first, last = calendar.label(min(week for week, _ in figures)), calendar.label(week)
    which = f"{counted(len(figures), 'revision' if reason == _REVISED else 'figure')} of "
    which += last if first == last else f"{first} to {last}"
    which += f", such as {amount(figure.value or 0)} for {series_name(figure.series)} in {last}"
    if reason == _RUNNING:
        return f"{which}: that week had not ended."
    if reason != _UNDATED:
        return f"{which}: that was issued later, on {format_time(figure.issued)[:10]}."
    return (
        f"{which}: that has no date of issue, so it counts as published on {format_time(figure.issued - 1)[:10]}, "
        "by the `delay` with which it was read. If it was out earlier, read the table afresh with a shorter `delay`, "
        "or with dates of issue."
    )
