"""weekcast beside textbook Faust and Quix Streams, on one Apache Kafka node."""
