# Sample alerting rules for weekcast's /metrics, scraped under the job name `weekcast`.
# They watch the system. Alerts about disease come from weekcast itself.
groups:
  - name: weekcast
    rules:
      - alert: WeekcastDown
        expr: up{job="weekcast"} == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer, or refuses the token."

      - alert: WeekcastNotReady
        expr: weekcast_ready == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} is not reading its partitions. Run `weekcast doctor`."

      - alert: WeekcastNoLeader
        expr: max by (job) (weekcast_leader) == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: No worker runs the models.

      - alert: WeekcastFallingBehind
        expr: weekcast_lag_records > 10000 and deriv(weekcast_lag_records[15m]) >= 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Partition {{ $labels.partition }} is behind and not catching up."

      - alert: WeekcastRejecting
        expr: |
          max by (job) (sum by (job, instance) (increase(weekcast_rejected_total[1h])))
            > 10 + 0.05 * max by (job) (increase(weekcast_records_total[1h]))
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Over 5% of the last hour's records were rejected. The dashboard gives the reasons.

      - alert: WeekcastSourceLate
        expr: max by (job, source) (weekcast_source_current) == 0 and on (job) max by (job) (weekcast_live) == 1
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.source }} is late or has collapsed."

      - alert: WeekcastWeekNotClosed
        # A week and the default grace period are 8.5 days.
        expr: time() - max by (job) (weekcast_closed_week_end_seconds) > 9 * 86400 and max by (job) (weekcast_live) == 1
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: Last week has not closed, so it has no nowcast.

      - alert: WeekcastModelFailing
        expr: min by (job, target, region) (weekcast_model_failing) == 1
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.target }} in {{ $labels.region }} has no estimate. The dashboard gives the reason."
