"""Apache Kafka on loopback, from its Maven artifacts."""

from tools.kafka.broker import Broker, free_port, missing_tools
from tools.kafka.replicated import three_brokers

__all__ = ["Broker", "free_port", "missing_tools", "three_brokers"]
