"""Apache Kafka: topics, the kafka-python clients, and state kept in compacted topics."""
