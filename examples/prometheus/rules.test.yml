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
  - name: a job whose instances all fail their scrapes is absent
    interval: 1m
    input_series:
      - { series: 'up{job="sendoff", instance="a"}', values: 1 0x10 }
      - { series: 'up{job="sendoff", instance="b"}', values: 1x4 0x6 }
    alert_rule_test:
      - { eval_time: 6m, alertname: SendoffAbsent }
      - eval_time: 7m
        alertname: SendoffAbsent
        exp_alerts: &absent
          - exp_labels: { job: sendoff, severity: critical }
            exp_annotations: &silence
              summary: No instance of Sendoff answers, so nothing is delivered and Sendoff sends no alerts
  - name: the only target vanishes, and is missed for good
    interval: 1m
    input_series:
      - { series: 'up{job="sendoff", instance="a"}', values: 1 1 stale }
    alert_rule_test:
      - { eval_time: 3m, alertname: SendoffAbsent }
      - { eval_time: 4m, alertname: SendoffAbsent, exp_alerts: *absent }
      - eval_time: 25h
        alertname: SendoffAbsent
        exp_alerts: [{ exp_labels: { severity: critical }, exp_annotations: *silence }]
  - name: one job vanishes beside another, and comes back
    interval: 1m
    input_series:
      - { series: 'up{job="sendoff", instance="a"}', values: 1 1 stale _x5 1x2 }
      - { series: 'up{job="sendoff-billing", instance="b"}', values: 1x10 }
    alert_rule_test:
      - { eval_time: 4m, alertname: SendoffAbsent, exp_alerts: *absent }
      - { eval_time: 9m, alertname: SendoffAbsent }
  - name: a rollout that replaces the target raises nothing
    interval: 1m
    input_series:
      - { series: 'up{job="sendoff", instance="old"}', values: 1 1 stale }
      - { series: 'up{job="sendoff", instance="new"}', values: _x3 1x7 }
    alert_rule_test:
      - { eval_time: 2m, alertname: SendoffAbsent }
      - { eval_time: 5m, alertname: SendoffAbsent }
  - name: a Helm release named shop is missed in one namespace, and answers in another
    interval: 1m
    input_series:
      - { series: 'up{job="sendoff/shop", namespace="production", instance="a"}', values: 1x4 0x6 }
      - { series: 'up{job="sendoff/shop", namespace="staging", instance="b"}', values: 1x10 }
    alert_rule_test:
      - { eval_time: 4m, alertname: SendoffAbsent }
      - eval_time: 7m
        alertname: SendoffAbsent
        exp_alerts:
          - exp_labels: { job: sendoff/shop, namespace: production, severity: critical }
            exp_annotations: *silence
  - name: a pause in one namespace does not hide another's backlog
    interval: 1m
    input_series:
      - { series: 'sendoff_oldest_wait_seconds{job="sendoff", namespace="production", destination="orders"}', values: 660 }
      - { series: 'sendoff_destination_paused{job="sendoff", namespace="staging", destination="orders"}', values: 1 }
    alert_rule_test:
      - eval_time: 0m
        alertname: SendoffBacklogOld
        exp_alerts:
          - exp_labels: { job: sendoff, namespace: production, destination: orders, severity: warning }
            exp_annotations: { summary: A delivery to orders has waited 11m 0s }
