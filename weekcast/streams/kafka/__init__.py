"""The pipeline as Faust workers on Kafka."""
