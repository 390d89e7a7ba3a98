apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: rosaroleconfigs.infrastructure.cluster.x-k8s.io
  labels:
    cluster.x-k8s.io/provider: infrastructure-aws
    cluster.x-k8s.io/v1beta1: v1beta2
    cluster.x-k8s.io/v1beta2: v1beta2
    clusterctl.cluster.x-k8s.io: ""
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names:
    kind: ROSARoleConfig
    listKind: ROSARoleConfigList
    plural: rosaroleconfigs
    singular: rosaroleconfig
    shortNames: [rosarole]
    categories: [cluster-api]
  versions:
    - name: v1beta2
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="RosaRoleConfigReady")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="RosaRoleConfigReady")].reason
        - {name: OIDC config, type: string, jsonPath: .status.oidcID}
        - name: Message
          type: string
          jsonPath: .status.conditions[?(@.type=="RosaRoleConfigReady")].message
          priority: 1
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: The IAM roles, OIDC config and OIDC provider that a ROSA cluster needs.
          type: object
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              required: [accountRoleConfig, oidcProviderType, operatorRoleConfig]
              properties:
                accountRoleConfig:
                  description: The installer, support and worker roles.
                  type: object
                  required: [prefix, version]
                  properties:
                    prefix: &prefix
                      description: Starts the name of each role in this group.
                      type: string
                      maxLength: 4
                      pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                      x-kubernetes-validations:
                        - &fixed {rule: self == oldSelf, message: cannot be changed after creation}
                    version:
                      description: The OpenShift version that the roles are tagged with, such as 4.19.0.
                      type: string
                      x-kubernetes-validations: [*fixed]
                    path: {type: string, description: The IAM path of all roles; / if empty.}
                    permissionsBoundaryARN: &boundary
                      description: The permissions boundary of each role in this group.
                      type: string
                    trustPolicyExternalID:
                      description: The external ID that Red Hat must give to assume the installer and support roles.
                      type: string
                      minLength: 2
                      maxLength: 1224
                      pattern: '^[a-zA-Z0-9=,.@:\/-]+$'
                      x-kubernetes-validations: [*fixed]
                    sharedVPCConfig: &sharedVPC
                      description: Roles in the account that owns a shared VPC. Give both or neither.
                      type: object
                      properties:
                        routeRoleARN: {type: string}
                        vpcEndpointRoleArn: {type: string}
                  x-kubernetes-validations:
                    - rule: >-
                        (has(self.path) && self.path != '' ? self.path : '/') ==
                        (has(oldSelf.path) && oldSelf.path != '' ? oldSelf.path : '/')
                      fieldPath: .path
                      message: cannot be changed after creation, because IAM cannot move a role
                    - rule: has(self.trustPolicyExternalID) == has(oldSelf.trustPolicyExternalID)
                      fieldPath: .trustPolicyExternalID
                      message: cannot be added or removed after creation
                operatorRoleConfig:
                  description: The eight roles of the cluster's own operators.
                  type: object
                  required: [prefix]
                  properties:
                    prefix: *prefix
                    oidcID:
                      description: An OIDC config that is already in OCM. Only with oidcProviderType Unmanaged.
                      type: string
                      x-kubernetes-validations: [*fixed]
                    permissionsBoundaryARN: *boundary
                    sharedVPCConfig: *sharedVPC
                  x-kubernetes-validations:
                    - rule: has(self.oidcID) == has(oldSelf.oidcID)
                      fieldPath: .oidcID
                      message: cannot be added or removed after creation
                oidcProviderType:
                  description: Managed creates the OIDC config; Unmanaged uses operatorRoleConfig.oidcID.
                  type: string
                  enum: [Managed, Unmanaged]
                  default: Managed
                  x-kubernetes-validations: [*fixed]
                identityRef:
                  description: The AWS identity to act as.
                  type: object
                  required: [kind, name]
                  properties:
                    kind:
                      type: string
                      enum: [AWSClusterControllerIdentity, AWSClusterRoleIdentity, AWSClusterStaticIdentity]
                    name: {type: string, minLength: 1}
                credentialsSecretRef:
                  description: A Secret in this namespace with OCM credentials.
                  type: object
                  x-kubernetes-map-type: atomic
                  properties: {name: {type: string, default: ""}}
            status:
              type: object
              properties:
                oidcID: {type: string, description: The id of the OIDC config in OCM.}
                oidcProviderARN: {type: string}
                accountRolesRef:
                  type: object
                  properties:
                    installerRoleARN: {type: string}
                    supportRoleARN: {type: string}
                    workerRoleARN: {type: string}
                operatorRolesRef:
                  type: object
                  required:
                    - controlPlaneOperatorARN
                    - imageRegistryARN
                    - ingressARN
                    - kmsProviderARN
                    - kubeCloudControllerARN
                    - networkARN
                    - nodePoolManagementARN
                    - storageARN
                  properties:
                    controlPlaneOperatorARN: {type: string}
                    imageRegistryARN: {type: string}
                    ingressARN: {type: string}
                    kmsProviderARN: {type: string}
                    kubeCloudControllerARN: {type: string}
                    networkARN: {type: string}
                    nodePoolManagementARN: {type: string}
                    storageARN: {type: string}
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
