{{- if not (has .Values.only (list "" "relay" "console")) }}
{{- fail "only is relay, console or empty." }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "sendoff.name" . }}
  labels: {{- include "sendoff.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {{- include "sendoff.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "sendoff.selector" . | nindent 8 }}
      annotations:
        checksum/config: {{ include "sendoff.config" . | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      {{- include "sendoff.pod" . | nindent 6 }}
      terminationGracePeriodSeconds: {{ .Values.terminationGracePeriodSeconds }}
      containers:
        - {{- include "sendoff.container" . | nindent 10 }}
          args:
            - serve
            - --listen=0.0.0.0:3000
            - --config=/etc/sendoff/sendoff.toml
            {{- if .Values.migration.enabled }}
            - --no-migrate
            {{- end }}
            {{- with .Values.only }}
            - --only={{ . }}
            {{- end }}
          env:
            - name: DATABASE_URL_FILE
              value: /run/secrets/sendoff/{{ .Values.secret.databaseUrl }}
            {{- with .Values.secret.secretKey }}
            - name: SENDOFF_SECRET_KEY_FILE
              value: /run/secrets/sendoff/{{ . }}
            {{- end }}
            {{- with .Values.secret.previousSecretKeys }}
            - name: SENDOFF_PREVIOUS_SECRET_KEYS_FILE
              value: /run/secrets/sendoff/{{ . }}
            {{- end }}
            {{- range .Values.env }}
            - {{ toJson . }}
            {{- end }}
          ports:
            - { name: http, containerPort: 3000 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 150
          # No probe asks /readyz. All pods share the database, so all would leave the Service together, just when the
          # console has the cause to show. A pod that cannot use the database as it starts never answers /healthz.
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          volumeMounts:
            - { name: config, mountPath: /etc/sendoff, readOnly: true }
            - { name: secret, mountPath: /run/secrets/sendoff, readOnly: true }
      volumes:
        - name: config
          configMap:
            name: {{ include "sendoff.name" . }}
        - name: secret
          secret:
            secretName: {{ include "sendoff.secretName" . | quote }}
            defaultMode: 0440
