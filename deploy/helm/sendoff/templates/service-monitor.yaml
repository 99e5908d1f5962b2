{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "sendoff.name" . }}
  labels: {{- include "sendoff.labels" . | nindent 4 }}
    {{- with .Values.serviceMonitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels: {{- include "sendoff.selector" . | nindent 6 }}
  endpoints:
    - port: http
      path: /metrics
      interval: {{ .Values.serviceMonitor.interval }}
      {{- if not (hasPrefix "sendoff" (include "sendoff.name" .)) }}
      # The job is otherwise the Service's name, and the alert rules look for jobs that begin with "sendoff".
      relabelings:
        - { action: replace, targetLabel: job, replacement: {{ printf "sendoff/%s" .Release.Name | quote }} }
      {{- end }}
      authorization:
        credentials:
          name: {{ include "sendoff.secretName" . | quote }}
          key: {{ .Values.serviceMonitor.token | quote }}
{{- end }}
