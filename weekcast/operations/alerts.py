"""List a deployment's alerts with what analysts have said of them, and add to that."""

from collections.abc import Sequence

from weekcast.connectors.alert_marks import read_assessments, write_marks
from weekcast.operations.deployment import Deployment
from weekcast.schemas.assessments import Assessment, Mark
from weekcast.schemas.outputs import Alert


def assessed(deployment: Deployment, alerts: Sequence[Alert]) -> list[tuple[Alert, Assessment]]:
    """Ongoing alerts first, and then the newest."""
    assessments = read_assessments(deployment.notes())
    ordered = sorted(alerts, key=lambda alert: (alert.state == "ongoing", alert.week), reverse=True)
    return [(alert, assessments.get(alert.id, Assessment())) for alert in ordered]


def mark_alerts(deployment: Deployment, alert_ids: Sequence[str], mark: Mark) -> None:
    """Mark all of them or, if an id is unknown, none. The deployment need not be running."""
    alerts = deployment.board().alerts
    write_marks(deployment.notes(), [alerts.required(one).id for one in dict.fromkeys(alert_ids)], mark)
