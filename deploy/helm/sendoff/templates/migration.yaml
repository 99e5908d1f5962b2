{{- if .Values.migration.enabled }}
{{- $name := printf "%s-migrate" (include "sendoff.name" .) }}
# The job runs before the release's own ConfigMap is made or changed.
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  labels: {{- include "sendoff.labels" . | nindent 4 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-weight: "-1"
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
data:
  sendoff.toml: {{ include "sendoff.config" . | toJson }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}
  labels: {{- include "sendoff.labels" . | nindent 4 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  # A migration that cannot get a lock in 3 s gives up, and has changed nothing.
  backoffLimit: 4
  template:
    metadata:
      labels: {{- include "sendoff.labels" . | nindent 8 }}
        app.kubernetes.io/component: migration
    spec:
      {{- include "sendoff.pod" . | nindent 6 }}
      restartPolicy: Never
      containers:
        - {{- include "sendoff.container" . | nindent 10 }}
          args: [migrate, --config, /etc/sendoff/sendoff.toml]
          env:
            - name: DATABASE_URL_FILE
              value: /run/secrets/migration/{{ .Values.secret.databaseUrl }}
            {{- range .Values.env }}
            - {{ toJson . }}
            {{- end }}
          volumeMounts:
            - { name: config, mountPath: /etc/sendoff, readOnly: true }
            - { name: secret, mountPath: /run/secrets/sendoff, readOnly: true }
            - { name: migration, mountPath: /run/secrets/migration, readOnly: true }
      volumes:
        - name: config
          configMap:
            name: {{ $name }}
        - name: secret
          secret:
            secretName: {{ include "sendoff.secretName" . | quote }}
            defaultMode: 0440
        - name: migration
          secret:
            secretName: {{ .Values.migration.secretName | default .Values.secret.name | quote }}
            defaultMode: 0440
{{- end }}
