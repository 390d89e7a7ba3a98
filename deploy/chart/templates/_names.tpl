{{/* Of the Deployment, and of everything else in the release's namespace. */}}
{{- define "davit.name" -}}
{{- if contains "davit" .Release.Name }}{{ .Release.Name }}{{ else }}davit-{{ .Release.Name }}{{ end }}
{{- end }}

{{/* Of what lies outside that namespace, where two releases of one name could meet. */}}
{{- define "davit.clusterName" -}}
{{ include "davit.name" . }}.{{ .Release.Namespace }}
{{- end }}

{{- define "davit.account" -}}
{{ .Values.serviceAccount.name | default (include "davit.name" .) }}
{{- end }}

{{- define "davit.lease" -}}
{{ .Values.leaderElection.id | default (include "davit.name" .) }}
{{- end }}

{{- define "davit.selector" -}}
app.kubernetes.io/name: davit
app.kubernetes.io/instance: {{ quote .Release.Name }}
{{- end }}

{{- define "davit.labels" -}}
{{ include "davit.selector" . }}
app.kubernetes.io/version: {{ quote .Chart.AppVersion }}
{{- end }}

{{- define "davit.metadata" -}}
name: {{ include "davit.name" . }}
namespace: {{ quote .Release.Namespace }}
labels:
  {{- include "davit.labels" . | nindent 2 }}
{{- end }}
