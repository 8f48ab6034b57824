# Apache Kafka, one worker and a producer of simulated events. Ports are open on 127.0.0.1 only.
name: weekcast

services:
  kafka:
    image: apache/kafka:4.1.1
    ports:
      - 127.0.0.1:9092:9092
    volumes:
      - kafka:/var/lib/kafka/data
    environment:
      # Any KAFKA_ variable replaces the image's whole default configuration.
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_LISTENERS: INTERNAL://:19092,HOST://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: INTERNAL://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INTERNAL:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_SHARE_COORDINATOR_STATE_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_SHARE_COORDINATOR_STATE_TOPIC_MIN_ISR: 1
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "kafka:19092"]
      interval: 10s
      timeout: 20s
      retries: 12

  worker:
    build: .
    restart: on-failure
    depends_on: &broker
      kafka:
        condition: service_healthy
    ports:
      - 127.0.0.1:6066:6066
    environment:
      WEEKCAST_WEB_TOKEN: ${WEEKCAST_WEB_TOKEN:-}
    # A published port cannot reach the container's loopback, so the views need a token. If none is given, one is made
    # and printed at each start.
    entrypoint: [sh, -c]
    command:
      - |
        if [ -z "$$WEEKCAST_WEB_TOKEN" ]; then
          export WEEKCAST_WEB_TOKEN="$$(python -c 'import secrets; print(secrets.token_hex(16))')"
          echo "Dashboard: http://127.0.0.1:6066, with any user name and the password $$WEEKCAST_WEB_TOKEN"
        fi
        exec weekcast worker --broker kafka:19092 --host 0.0.0.0 --port 6066

  demo:
    build: .
    depends_on: *broker
    entrypoint: [sh, -c]
    command:
      - weekcast demo --events | weekcast send - --broker kafka:19092

volumes:
  kafka:
