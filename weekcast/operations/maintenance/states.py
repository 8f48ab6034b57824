"""A deployment's stored state as a whole, for backups, repairs and checks."""

from weekcast.connectors.storage.folder import read_folder
from weekcast.engine.state import Chunks, Layout
from weekcast.operations.calendars import with_calendar
from weekcast.operations.deployment import Deployment, FolderDeployment, never_run, on_kafka
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings import Settings
from weekcast.schemas.weeks import Calendar


def stored_counters(deployment: Deployment) -> list[dict[str, bytes]]:
    """Each partition's last checkpoint. The deployment may be running."""
    if isinstance(deployment, FolderDeployment):
        return read_folder(deployment.path)[0].counters
    from weekcast.connectors.kafka.whole_state import read_counters

    return on_kafka(deployment, read_counters(deployment.settings.kafka, partitions_of(deployment)))


def partitions_of(deployment: Deployment) -> int:
    """On how many partitions a deployment on Kafka was counted."""
    from weekcast.connectors.kafka.topics import COUNTS, existing_topics

    if not (partitions := existing_topics(deployment.settings.kafka).get(COUNTS)):
        raise never_run(deployment)
    return partitions


def in_stored_calendar(deployment: Deployment, counters: list[dict[str, bytes]] | list[Chunks]) -> Settings:
    """The settings with the calendar of the counters' state, of which there must be some."""
    if not (layout := next(filter(None, map(Layout.stored, counters)), None)):
        raise WeekcastError(f"{deployment} has stored no counts yet")
    return with_calendar(deployment.settings, Calendar(layout.calendar))


def require_no_workers(deployment: Deployment) -> None:
    from weekcast.connectors.kafka.topics import group_protocol

    if group_protocol(deployment.settings.kafka) is not None:
        raise WeekcastError(f"workers are running on {deployment}: stop them first. Producers may go on")
