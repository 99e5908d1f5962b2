image:
  # Where you pushed the image that the Dockerfile makes.
  repository: sendoff
  # The chart's appVersion by default.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

replicas: 2

# "relay" or "console" runs that part alone. Install the chart twice to keep them apart.
only: ""

# A Secret that you have made. Each of its keys is a file in /run/secrets/sendoff.
secret:
  name: ""
  # The keys that hold DATABASE_URL, SENDOFF_SECRET_KEY and SENDOFF_PREVIOUS_SECRET_KEYS. The last two are optional.
  databaseUrl: database-url
  secretKey: ""
  previousSecretKeys: ""

# The text of sendoff.toml, without `public_url` and `allowed_hosts`. It goes into a ConfigMap, so write each secret as
# { file = "/run/secrets/sendoff/KEY" }.
config: ""

# The ingress's address by default.
publicUrl: ""
# Names beside the Service's own.
allowedHosts: []
clusterDomain: cluster.local

migration:
  # Without the job, each instance migrates as it starts.
  enabled: true
  # Another Secret, whose `secret.databaseUrl` key has a role that may change the schemas. Only the job sees it.
  secretName: ""

service:
  port: 80

# With an ingress, `trusted_proxies` is the private address ranges, unless `config` sets it.
ingress:
  enabled: false
  host: ""
  className: ""
  # The Secret with the host's certificate.
  tlsSecretName: ""
  annotations: {}

serviceMonitor:
  enabled: false
  # The key of `secret.name` that holds a viewer's token.
  token: metrics-token
  interval: 30s
  labels: {}

resources:
  requests:
    cpu: 100m
    memory: 128Mi
  limits:
    memory: 512Mi

disruptionBudget:
  enabled: true
  maxUnavailable: 1

# Longer than the longest destination timeout, so that attempts in flight can finish.
terminationGracePeriodSeconds: 30

env: []
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
