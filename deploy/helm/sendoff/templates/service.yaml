apiVersion: v1
kind: Service
metadata:
  name: {{ include "sendoff.name" . }}
  labels: {{- include "sendoff.selector" . | nindent 4 }}
spec:
  selector: {{- include "sendoff.selector" . | nindent 4 }}
  ports:
    - { name: http, port: {{ .Values.service.port }}, targetPort: http }
