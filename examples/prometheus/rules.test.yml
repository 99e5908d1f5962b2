# Run with: promtool test rules rules.test.yml
rule_files: [rules.yml]
tests:
  - name: two instances raise one alert
    interval: 1m
    input_series:
      - { series: 'sendoff_deliveries{job="sendoff", instance="a", destination="orders", status="FAILED"}', values: 0 3 }
      - { series: 'sendoff_deliveries{job="sendoff", instance="b", destination="orders", status="FAILED"}', values: 0 3 }
    alert_rule_test:
      - { eval_time: 0m, alertname: SendoffDeliveriesFailed }
      - eval_time: 1m
        alertname: SendoffDeliveriesFailed
        exp_alerts:
          - exp_labels: { job: sendoff, destination: orders, severity: warning }
            exp_annotations: { summary: 3 deliveries to orders FAILED }
  - name: a paused destination's backlog is expected
    interval: 1m
    input_series:
      - { series: 'sendoff_oldest_wait_seconds{job="sendoff", destination="orders"}', values: 600 660 }
      - { series: 'sendoff_destination_paused{job="sendoff", destination="orders"}', values: 1 0 }
    alert_rule_test:
      - { eval_time: 0m, alertname: SendoffBacklogOld }
      - eval_time: 1m
        alertname: SendoffBacklogOld
        exp_alerts:
          - exp_labels: { job: sendoff, destination: orders, severity: warning }
            exp_annotations: { summary: A delivery to orders has waited 11m 0s }
