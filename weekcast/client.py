"""Send events to a deployment on Kafka, and read its outputs, from Python. See docs/operations.md."""

from weekcast.connectors.kafka.outputs import tail
from weekcast.connectors.kafka.sender import Sender
from weekcast.connectors.settings_file import load_settings
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings import Settings
from weekcast.schemas.settings.kafka import KafkaSettings

__all__ = ["KafkaSettings", "Sender", "Settings", "WeekcastError", "load_settings", "tail"]
