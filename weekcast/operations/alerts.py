"""List a deployment's alerts with what analysts have said of them, and add to that."""

from collections.abc import Sequence

from weekcast.connectors.alert_marks import read_assessments, write_marks
from weekcast.engine.alerting.alerts import ongoing_first
from weekcast.engine.board.board import Board
from weekcast.operations.deployment import Deployment
from weekcast.operations.moments import end_of
from weekcast.schemas.assessments import Assessment, Mark
from weekcast.schemas.outputs import Alert
from weekcast.schemas.regions import normal_region


def find_alerts(
    board: Board,
    kind: str | None = None,
    region: str | None = None,
    signal: str | None = None,
    since: str | None = None,
) -> list[Alert]:
    """Those of a kind, about a region or its parts or whole, with a text in a signal's name, and lasting to a day."""
    calendar, found = board.settings.calendar, board.alerts.raised()
    if region:
        found = [alert for alert in found if board.geography.nested(alert.region, normal_region(region))]
    if signal:
        found = [alert for alert in found if any(signal.casefold() in name.casefold() for name in alert.signals)]
    if since:
        week = calendar.week_of(end_of(since, "--since", calendar) - 1)
        found = [one for one in found if one.state == "ongoing" or calendar.parse(one.last_week or one.week) >= week]
    return [alert for alert in found if kind in (None, alert.kind)]


def assessed(deployment: Deployment, alerts: Sequence[Alert]) -> list[tuple[Alert, Assessment]]:
    """Ongoing alerts first, and then the newest."""
    assessments = read_assessments(deployment.notes())
    return [(alert, assessments.get(alert.id, Assessment())) for alert in ongoing_first(alerts)]


def mark_alerts(deployment: Deployment, alert_ids: Sequence[str], mark: Mark) -> None:
    """Mark all of them or, if an id is unknown, none. The deployment need not be running."""
    alerts = deployment.board().alerts
    write_marks(deployment.notes(), [alerts.required(one).id for one in dict.fromkeys(alert_ids)], mark)
