{{/* Short enough for the job's suffix. */}}
{{- define "sendoff.name" -}}
{{ ternary .Release.Name (printf "%s-sendoff" .Release.Name) (contains "sendoff" .Release.Name) | trunc 55 | trimSuffix "-" }}
{{- end }}

{{- define "sendoff.labels" -}}
app.kubernetes.io/name: sendoff
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "sendoff.selector" -}}
{{ include "sendoff.labels" . }}
app.kubernetes.io/component: server
{{- end }}

{{- define "sendoff.publicUrl" -}}
{{- $ingress := .Values.ingress }}
{{- if .Values.publicUrl }}
{{- .Values.publicUrl }}
{{- else if $ingress.enabled }}
{{- printf "%s://%s" (empty $ingress.tlsSecretName | ternary "http" "https") $ingress.host }}
{{- end }}
{{- end }}

{{- define "sendoff.config" -}}
{{- $service := printf "%s.%s" (include "sendoff.name" .) .Release.Namespace }}
{{- $own := list $service (printf "%s.svc" $service) (printf "%s.svc.%s" $service .Values.clusterDomain) }}
{{- with include "sendoff.publicUrl" . }}public_url = {{ toJson . }}
{{ end }}allowed_hosts = {{ concat $own .Values.allowedHosts | toJson }}
{{ if and .Values.ingress.enabled (not (regexMatch `(?m)^\s*["']?trusted_proxies["']?\s*=` .Values.config)) -}}
trusted_proxies = {{ include "sendoff.privateRanges" . }}
{{ end -}}
{{ .Values.config }}
{{- end }}

{{/* A cluster's pods and nodes have addresses in these, and nobody on the internet has. */}}
{{- define "sendoff.privateRanges" -}}
["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "fc00::/7"]
{{- end }}

{{/* What the server's pod and the job's share. */}}
{{- define "sendoff.pod" -}}
automountServiceAccountToken: false
# A Service named sendoff would otherwise set variables that begin with SENDOFF_.
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  seccompProfile:
    type: RuntimeDefault
imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
nodeSelector: {{ toJson .Values.nodeSelector }}
tolerations: {{ toJson .Values.tolerations }}
affinity: {{ toJson .Values.affinity }}
{{- end }}

{{- define "sendoff.container" -}}
name: sendoff
image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion | toString) | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
resources: {{ toJson .Values.resources }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
{{- end }}

{{- define "sendoff.secretName" -}}
{{ required "Set secret.name to a Secret that holds the database's URL." .Values.secret.name }}
{{- end }}
