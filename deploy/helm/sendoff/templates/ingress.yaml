{{- if .Values.ingress.enabled }}
{{- $host := required "Set ingress.host." .Values.ingress.host | quote }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ include "sendoff.name" . }}
  labels: {{- include "sendoff.labels" . | nindent 4 }}
  annotations: {{ toJson .Values.ingress.annotations }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with .Values.ingress.tlsSecretName }}
  tls:
    - hosts: [{{ $host }}]
      secretName: {{ quote . }}
  {{- end }}
  rules:
    - host: {{ $host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ include "sendoff.name" . }}
                port:
                  name: http
{{- end }}
