apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: rosanetworks.infrastructure.cluster.x-k8s.io
  labels:
    cluster.x-k8s.io/provider: infrastructure-aws
    cluster.x-k8s.io/v1beta1: v1beta2
    cluster.x-k8s.io/v1beta2: v1beta2
    clusterctl.cluster.x-k8s.io: ""
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names:
    kind: ROSANetwork
    listKind: ROSANetworkList
    plural: rosanetworks
    singular: rosanetwork
    shortNames: [rosanet]
    categories: [cluster-api]
  versions:
    - name: v1beta2
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="ROSANetworkReady")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="ROSANetworkReady")].reason
        - {name: Region, type: string, jsonPath: .spec.region}
        - {name: CIDR, type: string, jsonPath: .spec.cidrBlock}
        - name: Message
          type: string
          jsonPath: .status.conditions[?(@.type=="ROSANetworkReady")].message
          priority: 1
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: A VPC for ROSA clusters, made by one CloudFormation stack.
          type: object
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              required: [cidrBlock, region, stackName]
              properties:
                stackName:
                  type: string
                  x-kubernetes-validations: [&fixed {rule: self == oldSelf, message: cannot be changed after creation}]
                region:
                  type: string
                  x-kubernetes-validations: [*fixed]
                cidrBlock: {type: string, format: cidr, description: The address range of the VPC.}
                availabilityZoneCount:
                  description: How many zones to span. Give this or availabilityZones.
                  type: integer
                  minimum: 1
                  x-kubernetes-validations: [*fixed]
                availabilityZones:
                  type: array
                  items: {type: string}
                  x-kubernetes-validations: [*fixed]
                stackTags: {type: object, additionalProperties: {type: string}}
                identityRef:
                  description: The AWS identity to act as.
                  type: object
                  required: [kind, name]
                  properties:
                    kind:
                      type: string
                      enum: [AWSClusterControllerIdentity, AWSClusterRoleIdentity, AWSClusterStaticIdentity]
                    name: {type: string, minLength: 1}
            status:
              type: object
              properties:
                subnets:
                  description: One pair of subnets for each zone.
                  type: array
                  items:
                    type: object
                    required: [availabilityZone, privateSubnet, publicSubnet]
                    properties:
                      availabilityZone: {type: string}
                      privateSubnet: {type: string}
                      publicSubnet: {type: string}
                resources:
                  description: The stack's resources, as CloudFormation reports them.
                  type: array
                  items:
                    type: object
                    required: [logicalId, physicalId, reason, resource, status]
                    properties:
                      resource: {type: string}
                      logicalId: {type: string}
                      physicalId: {type: string}
                      status: {type: string}
                      reason: {type: string}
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
