"""A single Apache Kafka node on loopback, from its Maven artifacts."""

from tools.kafka.broker import Broker, free_port, missing_tools

__all__ = ["Broker", "free_port", "missing_tools"]
