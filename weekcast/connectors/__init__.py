"""Files, feeds, Kafka clients and alert delivery."""
