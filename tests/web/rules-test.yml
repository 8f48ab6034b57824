# For `promtool test rules`: a healthy deployment raises nothing, and a sick one every alert.
rule_files: [../../deploy/prometheus-rules.yml]
evaluation_interval: 5m
tests:
  - interval: 5m
    input_series:
      - {series: 'up{job="weekcast"}', values: 1x24}
      - {series: 'weekcast_ready{job="weekcast"}', values: 1x24}
      - {series: 'weekcast_leader{job="weekcast",instance="a"}', values: 1x24}
      - {series: 'weekcast_leader{job="weekcast",instance="b"}', values: 0x24}
      - {series: 'weekcast_live{job="weekcast"}', values: 1x24}
      - {series: 'weekcast_lag_records{job="weekcast"}', values: 900000-10000x24}
      - {series: 'weekcast_records_total{job="weekcast"}', values: 0+1000x24}
      - {series: 'weekcast_rejected_total{job="weekcast"}', values: 0+10x24}
      - {series: 'weekcast_source_current{job="weekcast"}', values: 1x24}
      - {series: 'weekcast_closed_week_end_seconds{job="weekcast"}', values: 0x24}
      - {series: 'weekcast_model_failing{job="weekcast"}', values: 0x24}
    promql_expr_test:
      - {expr: count(ALERTS), eval_time: 2h, exp_samples: []}
  - interval: 5m
    input_series:
      - {series: 'up{job="weekcast"}', values: 0x24}
      - {series: 'weekcast_ready{job="weekcast"}', values: 0x24}
      - {series: 'weekcast_leader{job="weekcast"}', values: 0x24}
      - {series: 'weekcast_live{job="weekcast"}', values: 1x24}
      - {series: 'weekcast_lag_records{job="weekcast"}', values: 20000+1000x24}
      - {series: 'weekcast_records_total{job="weekcast"}', values: 0+1000x24}
      - {series: 'weekcast_rejected_total{job="weekcast"}', values: 0+100x24}
      - {series: 'weekcast_source_current{job="weekcast"}', values: 0x24}
      - {series: 'weekcast_closed_week_end_seconds{job="weekcast"}', values: -800000x24}
      - {series: 'weekcast_model_failing{job="weekcast"}', values: 1x24}
    promql_expr_test:
      - {expr: 'count(ALERTS{alertstate="firing"})', eval_time: 2h, exp_samples: [{value: 8}]}
