apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: rosamachinepools.infrastructure.cluster.x-k8s.io
  labels:
    cluster.x-k8s.io/provider: infrastructure-aws
    cluster.x-k8s.io/v1beta1: v1beta2
    cluster.x-k8s.io/v1beta2: v1beta2
    clusterctl.cluster.x-k8s.io: ""
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names:
    kind: ROSAMachinePool
    listKind: ROSAMachinePoolList
    plural: rosamachinepools
    singular: rosamachinepool
    shortNames: [rosamp]
    categories: [cluster-api]
  versions:
    - name: v1beta2
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Ready, type: boolean, jsonPath: .status.ready}
        - {name: Replicas, type: integer, jsonPath: .status.replicas}
        - {name: Instance type, type: string, jsonPath: .spec.instanceType}
        - name: Message
          type: string
          jsonPath: .status.conditions[?(@.type=="RosaMachinePoolReady")].message
          priority: 1
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: A pool of worker nodes in a ROSA cluster.
          type: object
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              required: [instanceType, nodePoolName]
              properties:
                nodePoolName:
                  description: The pool's id in OCM.
                  type: string
                  maxLength: 15
                  pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                  x-kubernetes-validations: [&fixed {rule: self == oldSelf, message: cannot be changed after creation}]
                instanceType: {type: string, description: The EC2 instance type of the nodes.}
                version: {type: string, description: The nodes' OpenShift version. Raising it upgrades them.}
                imageType: {type: string, enum: [Windows, Default]}
                volumeSize:
                  description: The size of each node's root volume, in GiB.
                  type: integer
                  minimum: 75
                  maximum: 16384
                  x-kubernetes-validations: [*fixed]
                subnet:
                  type: string
                  x-kubernetes-validations: [*fixed]
                availabilityZone: {type: string}
                capacityReservationID: {type: string}
                additionalSecurityGroups: {type: array, items: {type: string}}
                additionalTags: {type: object, additionalProperties: {type: string}, description: AWS tags.}
                labels: {type: object, additionalProperties: {type: string}, description: Labels of the nodes.}
                taints:
                  type: array
                  items:
                    type: object
                    required: [effect, key]
                    properties:
                      key: {type: string}
                      value: {type: string, pattern: "^(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])?$"}
                      effect: {type: string, enum: [NoSchedule, PreferNoSchedule, NoExecute]}
                tuningConfigs: {type: array, items: {type: string}, description: Tuning configs that exist in OCM.}
                autoRepair: {type: boolean, default: true, description: Replace nodes that turn unhealthy.}
                autoscaling:
                  type: object
                  properties:
                    minReplicas: {type: integer, minimum: 0}
                    maxReplicas: {type: integer, minimum: 1}
                nodeDrainGracePeriod:
                  description: How long disruption budgets may hold up a drain, such as 1h30m.
                  type: string
                updateConfig:
                  type: object
                  properties:
                    rollingUpdate:
                      description: Each value is a number of nodes or a percentage.
                      type: object
                      properties:
                        maxSurge:
                          x-kubernetes-int-or-string: true
                          anyOf: [{type: integer}, {type: string}]
                          pattern: &countOrPercent ^((100|[0-9]{1,2})%|[0-9]+)$
                          default: 1
                        maxUnavailable:
                          x-kubernetes-int-or-string: true
                          anyOf: [{type: integer}, {type: string}]
                          pattern: *countOrPercent
                          default: 0
                providerIDList:
                  description: The pool's instances. The controller fills this in.
                  type: array
                  items: {type: string}
            status:
              type: object
              required: [ready]
              properties:
                id: {type: string}
                ready: {type: boolean, default: false}
                replicas: {type: integer, format: int32}
                availableUpgrades: {type: array, items: {type: string}}
                failureMessage: {type: string}
                initialization:
                  description: Read by Cluster API under its v1beta2 contract.
                  type: object
                  properties: {provisioned: {type: boolean}}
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
