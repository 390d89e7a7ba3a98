{{- if .Values.rbac.create }}
{{- $rulesIn := dict }}
{{- range include "davit.rights" . | fromYamlArray }}
{{- $namespace := .in | default "" }}
{{- $_ := set $rulesIn $namespace (append (get $rulesIn $namespace | default list) (omit . "in") | uniq) }}
{{- end }}
{{- range $namespace, $rules := $rulesIn }}
{{- $kind := empty $namespace | ternary "ClusterRole" "Role" }}
{{- $name := include "davit.clusterName" $ }}
{{- $metadata := dict "name" $name "labels" (include "davit.labels" $ | fromYaml) }}
{{- if $namespace }}{{ $_ := set $metadata "namespace" $namespace }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- toYaml $metadata | nindent 2 }}
rules:
  {{- range $rules }}
  - apiGroups: {{ toJson .apiGroups }}
    resources: [{{ join ", " .resources }}]
    {{- with .resourceNames }}
    resourceNames: {{ toJson . }}
    {{- end }}
    verbs: [{{ join ", " .verbs }}]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- toYaml $metadata | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ include "davit.account" $ | quote }}, namespace: {{ quote $.Release.Namespace }}}
{{- end }}
{{- end }}
