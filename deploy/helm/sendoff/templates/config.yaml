apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "sendoff.name" . }}
  labels: {{- include "sendoff.labels" . | nindent 4 }}
data:
  sendoff.toml: {{ include "sendoff.config" . | toJson }}
