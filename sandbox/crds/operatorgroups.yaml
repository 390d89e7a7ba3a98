apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: operatorgroups.operators.coreos.com
spec:
  group: operators.coreos.com
  scope: Namespaced
  names: {kind: OperatorGroup, plural: operatorgroups, singular: operatorgroup, shortNames: [og]}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              default: {upgradeStrategy: Default}
              properties:
                targetNamespaces: {type: array, items: {type: string}, x-kubernetes-list-type: set}
                selector: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-map-type: atomic}
                serviceAccountName: {type: string}
                staticProvidedAPIs: {type: boolean}
                upgradeStrategy: {type: string, default: Default, enum: [Default, TechPreviewUnsafeFailForward]}
            status:
              type: object
              required: [lastUpdated]
              properties:
                lastUpdated: {type: string, format: date-time}
                namespaces: {type: array, items: {type: string}, x-kubernetes-list-type: set}
                serviceAccountRef: {type: object, x-kubernetes-preserve-unknown-fields: true}
                conditions:
                  type: array
                  items:
                    type: object
                    required: [type, status, reason, message, lastTransitionTime]
                    properties:
                      type: {type: string}
                      status: {type: string, enum: ["True", "False", Unknown]}
                      reason: {type: string, minLength: 1}
                      message: {type: string, maxLength: 32768}
                      lastTransitionTime: {type: string, format: date-time}
                      observedGeneration: {type: integer}
