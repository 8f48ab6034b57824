"""Deliver alerts to webhooks, Prometheus Alertmanager, mail and chat."""

from weekcast.connectors.delivery.running import check_destinations, deliver_alerts, send_test

__all__ = ["check_destinations", "deliver_alerts", "send_test"]
