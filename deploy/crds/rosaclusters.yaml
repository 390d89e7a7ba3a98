apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: rosaclusters.infrastructure.cluster.x-k8s.io
  labels:
    cluster.x-k8s.io/provider: infrastructure-aws
    cluster.x-k8s.io/v1beta1: v1beta2
    cluster.x-k8s.io/v1beta2: v1beta2
    clusterctl.cluster.x-k8s.io: ""
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names:
    kind: ROSACluster
    listKind: ROSAClusterList
    plural: rosaclusters
    singular: rosacluster
    shortNames: [rosac]
    categories: [cluster-api]
  versions:
    - name: v1beta2
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - name: Cluster
          type: string
          jsonPath: .metadata.labels.cluster\.x-k8s\.io/cluster-name
        - {name: Ready, type: boolean, jsonPath: .status.ready}
        - {name: Endpoint, type: string, jsonPath: .spec.controlPlaneEndpoint.host}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: The infrastructure half of a Cluster API Cluster whose control plane is a ROSAControlPlane.
          type: object
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              properties:
                controlPlaneEndpoint:
                  description: The cluster's API server. The controller fills this in.
                  type: object
                  properties:
                    host: {type: string, maxLength: 512}
                    port: {type: integer, format: int32}
            status:
              type: object
              properties:
                ready: {type: boolean}
                initialization:
                  description: Read by Cluster API under its v1beta2 contract.
                  type: object
                  properties: {provisioned: {type: boolean}}
                failureDomains:
                  type: object
                  additionalProperties:
                    type: object
                    properties:
                      controlPlane: {type: boolean}
                      attributes: {type: object, additionalProperties: {type: string}}
                observedGeneration: {type: integer, format: int64, description: The generation last acted on.}
                conditions:
                  type: array
                  items:
                    type: object
                    required: [lastTransitionTime, status, type]
                    properties:
                      type: {type: string, minLength: 1, maxLength: 256}
                      status: {type: string}
                      severity: {type: string, maxLength: 32}
                      reason: {type: string, minLength: 1, maxLength: 256}
                      message: {type: string, minLength: 1, maxLength: 10240}
                      lastTransitionTime: {type: string, format: date-time}
                      observedGeneration: {type: integer, format: int64}
