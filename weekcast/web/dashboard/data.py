"""How fresh is this? Each source, the official figures, the worker, and the records that were rejected."""

import re

from weekcast.engine.queries.freshness import Freshness
from weekcast.engine.queries.standings import OVERDUE_WEEKS
from weekcast.schemas.series import Series
from weekcast.schemas.sources import OFFICIAL
from weekcast.web.dashboard.visit import Visit

_ADVICE = {
    r"broken JSON|expected a JSON object": "Send one whole JSON object in each record or line, in UTF-8.",
    r"missing required field|it has no|it needs": "Add that field. `weekcast schema events` lists each type's fields.",
    r"unknown field": "Correct that field's name, or leave it out. `weekcast schema events` lists the fields.",
    r"Expected `|Invalid ": "Send that field with the expected type and range: see `weekcast schema events`.",
    r"unknown type|`type`|known platform": "Set `type` to one of those that `weekcast schema events` lists.",
    r"ahead of arrival": "Check the producer's clock, its time zone, and that it sends seconds.",
    r"`issued` is before": "Check the figure's week, and the order of day and month in `issued`.",
    r"for a week of the": "Send weeks in the deployment's calendar, or send dates.",
    r"`week`|a week like|has no week": "Write the week as 2024-W03, in the deployment's calendar.",
    r"`time`|`issued`|is not a time|ISO 8601": "Write times as 2024-01-15T09:30:00Z, or as Unix seconds.",
    r"over the limit": "Check that the producer does not put ids or free text in names, or send less in one record.",
    r"retention|too old|backdated": "Load old posts in order of time, or raise `retention_weeks` first.",
}
_OTHER_ADVICE = "`weekcast tail rejected`, or rejected.jsonl in the folder, gives each record's place and full reason."


def data_page(visit: Visit) -> str:
    by_target = visit.standings.by_target()
    return visit.render(
        "data",
        "How fresh the data are",
        feeds=sorted(visit.feeds, key=_is_current),
        arrivals=visit.board.arrivals.by_source,
        official=OFFICIAL,
        targets=[_figures(visit, every) for every in by_target.values()],
        problems=visit.board.nowcasts.problems(),
        rejected=[(reason, count, advice_on(reason)) for reason, count in visit.board.rejected().most_common()],
    )


def _figures(visit: Visit, every: list[Series]) -> tuple[str, str, int, list[Series]]:
    """A target's name, its state, its newest week, and the series that are weeks behind."""
    overdue = list(map(visit.standings.overdue_weeks, every))
    old = [series for series, weeks in zip(every, overdue, strict=True) if weeks >= OVERDUE_WEEKS]
    newest = max(visit.board.figures.reach(series).week for series in every)
    return every[0].target, "late" if old or min(overdue) > 0 else "current", newest, old


def advice_on(reason: str) -> str:
    """What the producer of a rejected record should change.

    >>> advice_on("bad post: Object missing required field `text`")[:15]
    'Add that field.'
    """
    return next((advice for pattern, advice in _ADVICE.items() if re.search(pattern, reason)), _OTHER_ADVICE)


def _is_current(feed: Freshness) -> bool:
    return feed.state == "current"
