# Alert rules for Sendoff's /metrics. Every instance reports the same database, so the rules take the
# maximum over the instances of a job. Give each database a job of its own, with a name that begins "sendoff".
# On Kubernetes, jobs of the same name are told apart by their namespace.
groups:
  - name: sendoff
    rules:
      # A target that service discovery drops has no `up` at all. Its job is missed for a day, and after that
      # only if no job of Sendoff's is left.
      - alert: SendoffAbsent
        expr: |
          group by (namespace, job) (present_over_time(up{job=~"sendoff.*"}[1d]))
          unless on (namespace, job) up{job=~"sendoff.*"} == 1
          or absent_over_time(up{job=~"sendoff.*"}[1d])
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No instance of Sendoff answers, so nothing is delivered and Sendoff sends no alerts
      - alert: SendoffDatabaseDown
        expr: sendoff_database_up == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} cannot read its database"
      - alert: SendoffDeliveriesFailed
        expr: max by (namespace, job, database, destination) (sendoff_deliveries{status="FAILED"}) > 0
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} deliveries to {{ $labels.destination }} FAILED"
      - alert: SendoffDestinationDown
        expr: |
          max by (namespace, job, database, destination) (sendoff_destination_down) == 1
          and max by (namespace, job, database, destination) (sendoff_deliveries{status="PENDING"}) > 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "The destination {{ $labels.destination }} is down"
      - alert: SendoffBacklogOld
        expr: |
          max by (namespace, job, database, destination) (sendoff_oldest_wait_seconds) > 300
          unless max by (namespace, job, database, destination) (sendoff_destination_paused) == 1
        labels: { severity: warning }
        annotations:
          summary: "A delivery to {{ $labels.destination }} has waited {{ $value | humanizeDuration }}"
      - alert: SendoffNoRelay
        expr: |
          max by (namespace, job, database, destination) (sendoff_destination_relays) == 0
          and max by (namespace, job, database, destination) (sendoff_deliveries{status="PENDING"}) > 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "No running relay serves {{ $labels.destination }}"
      - alert: SendoffNotApplied
        expr: max by (namespace, job, database, destination) (sendoff_unapplied_deliveries) > 0
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} deliveries to {{ $labels.destination }} were published but not applied"
      - alert: SendoffEventsUnrouted
        expr: max by (namespace, job, database) (sendoff_unrouted_events) > 0
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} events matched no destination"
      - alert: SendoffIncidentIgnored
        expr: max by (namespace, job, database) (sendoff_open_incidents) > 0
        for: 4h
        labels: { severity: warning }
        annotations:
          summary: Sendoff has had an open incident for four hours
