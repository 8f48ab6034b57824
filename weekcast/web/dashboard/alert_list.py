"""Every alert, the ongoing ones first, with filters."""

from collections import Counter
from collections.abc import Callable
from typing import get_args

from weekcast.engine.queries.tables import is_of_target
from weekcast.schemas.outputs import Alert, AlertKind, AlertState
from weekcast.web.dashboard.visit import Visit
from weekcast.web.words.names import region_meant

_ROWS = 25
_REVIEWS = {"new": "Not acknowledged", "acknowledged": "Acknowledged", "true": "Marked true", "false": "Marked false"}


def alert_list_page(visit: Visit) -> str:
    """A region's alerts include those of its parts, and of the wholes around it."""
    every, geography = visit.alerts, visit.board.geography
    regions = {alert.region for alert in every}
    chosen = {
        "kind": visit.choice("kind", get_args(AlertKind), ""),
        "review": visit.choice("review", _REVIEWS, ""),
        "region": "region" in visit.query and region_meant(visit.query["region"], regions),
        "target": visit.query.get("target"),
        "words": visit.query.get("words", "").casefold(),
        "state": visit.choice("state", get_args(AlertState), ""),
    }
    tests: dict[str, Callable[[Alert, str], bool]] = {
        "kind": lambda alert, kind: alert.kind == kind,
        "review": lambda alert, review: review in _reviews(visit, alert),
        "region": lambda alert, region: geography.nested(alert.region, region),
        "target": is_of_target,
        "words": lambda alert, words: words in f"{' '.join(alert.signals)} {alert.message}".casefold(),
    }
    found = every
    for name, test in tests.items():
        if value := chosen[name]:
            found = [alert for alert in found if test(alert, str(value))]
    page = visit.paged([alert for alert in found if chosen["state"] in ("", alert.state)], _ROWS)
    return visit.render(
        "alert_list",
        "Alerts",
        page=page,
        alerts=visit.listed(page.items),
        chosen=chosen,
        states=Counter(alert.state for alert in found),
        kinds=get_args(AlertKind),
        reviews=_REVIEWS,
        regions=regions | set(filter(None, [chosen["region"]])),
        targets=sorted({series.target for series in visit.standings.series}),
    )


def _reviews(visit: Visit, alert: Alert) -> tuple[str | None, ...]:
    assessment = visit.assessment(alert)
    return "acknowledged" if assessment.acknowledged else "new", assessment.verdict
