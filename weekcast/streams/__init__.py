"""The Faust app and its agents, on Kafka and embedded."""
