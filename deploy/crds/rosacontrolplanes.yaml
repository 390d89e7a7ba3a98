apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: rosacontrolplanes.controlplane.cluster.x-k8s.io
  labels:
    cluster.x-k8s.io/provider: infrastructure-aws
    cluster.x-k8s.io/v1beta1: v1beta2
    cluster.x-k8s.io/v1beta2: v1beta2
    clusterctl.cluster.x-k8s.io: ""
spec:
  group: controlplane.cluster.x-k8s.io
  scope: Namespaced
  names:
    kind: ROSAControlPlane
    listKind: ROSAControlPlaneList
    plural: rosacontrolplanes
    singular: rosacontrolplane
    shortNames: [rosacp]
    categories: [cluster-api]
  versions:
    - name: v1beta2
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Ready, type: boolean, jsonPath: .status.ready}
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="ROSAControlPlaneReady")].reason
        - {name: Version, type: string, jsonPath: .status.version}
        - {name: Region, type: string, jsonPath: .spec.region}
        - {name: Console, type: string, jsonPath: .status.consoleURL, priority: 1}
        - name: Message
          type: string
          jsonPath: .status.conditions[?(@.type=="ROSAControlPlaneReady")].message
          priority: 1
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: A ROSA cluster with a hosted control plane.
          type: object
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              required: [region, rosaClusterName, version, versionGate]
              properties:
                rosaClusterName:
                  description: The cluster's name in OCM.
                  type: string
                  maxLength: 54
                  pattern: &dnsLabel ^[a-z]([-a-z0-9]*[a-z0-9])?$
                  x-kubernetes-validations: [&fixed {rule: self == oldSelf, message: cannot be changed after creation}]
                domainPrefix:
                  description: Starts the cluster's DNS domain. OCM chooses one if this is empty.
                  type: string
                  maxLength: 15
                  pattern: *dnsLabel
                  x-kubernetes-validations: [*fixed]
                region: {type: string}
                version: {type: string, description: "The OpenShift version, such as 4.19.0. Raising it upgrades."}
                channelGroup: {type: string, enum: [stable, eus, fast, candidate, nightly]}
                channel:
                  description: The upgrade channel, such as stable-4.19. It wins over channelGroup.
                  type: string
                  pattern: ^(stable|eus|fast|candidate|nightly)-[0-9]+\.[0-9]+$
                versionGate:
                  description: Whether to accept the gates that OCM puts before an upgrade.
                  type: string
                  enum: [Acknowledge, WaitForAcknowledge, AlwaysAcknowledge]
                  default: WaitForAcknowledge
                deleteProtection:
                  description: While Enabled, the cluster cannot be deleted.
                  type: string
                  enum: [Enabled, Disabled]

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
                  properties: &reference {name: {type: string, default: ""}}
                billingAccount:
                  description: The AWS account that pays. By default, the one that the cluster is in.
                  type: string
                  x-kubernetes-validations:
                    - *fixed
                    - {rule: "self.matches('^[0-9]{12}$')", message: must be an AWS account id of 12 digits}
                provisionShardID:
                  type: string
                  x-kubernetes-validations: [*fixed]
                additionalTags:
                  description: AWS tags for everything that the cluster creates.
                  type: object
                  additionalProperties: {type: string}

                rosaRoleConfigRef:
                  description: A ROSARoleConfig in this namespace, in place of the roles, oidcID and external ID.
                  type: object
                  x-kubernetes-map-type: atomic
                  properties: *reference
                installerRoleARN: {type: string}
                supportRoleARN: {type: string}
                workerRoleARN: {type: string}
                rolesRef:
                  description: The roles of the cluster's own operators.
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
                oidcID:
                  description: The id of an OIDC config in OCM.
                  type: string
                  x-kubernetes-validations: [*fixed]
                trustPolicyExternalID:
                  description: The external ID that Red Hat must give to assume the installer and support roles.
                  type: string
                  minLength: 2
                  maxLength: 1224
                  pattern: '^[a-zA-Z0-9=,.@:\/-]+$'
                  x-kubernetes-validations: [*fixed]

                rosaNetworkRef:
                  description: A ROSANetwork in this namespace, in place of subnets and availabilityZones.
                  type: object
                  x-kubernetes-map-type: atomic
                  properties: *reference
                subnets: &strings {type: array, items: {type: string}}
                availabilityZones: *strings
                endpointAccess:
                  description: Whether the API server and the default ingress can be reached from the internet.
                  type: string
                  enum: [Public, Private]
                  default: Public
                network:
                  type: object
                  properties:
                    machineCIDR: {type: string, format: cidr}
                    podCIDR: {type: string, format: cidr}
                    serviceCIDR: {type: string, format: cidr}
                    hostPrefix: {type: integer, default: 23, description: The prefix length of each node's pod range.}
                    networkType: {type: string, enum: [OVNKubernetes, Other], default: OVNKubernetes}
                controlPlaneEndpoint:
                  description: The cluster's API server. The controller fills this in.
                  type: object
                  properties:
                    host: {type: string, maxLength: 512}
                    port: {type: integer, format: int32}

                defaultMachinePoolSpec:
                  description: The pools that OCM creates with the cluster. Read at creation only.
                  type: object
                  properties:
                    instanceType: {type: string}
                    volumeSize: {type: integer, minimum: 75, maximum: 16384, description: The root volume in GiB.}
                    autoscaling:
                      type: object
                      properties:
                        minReplicas: {type: integer, minimum: 0}
                        maxReplicas: {type: integer, minimum: 1}
                ec2MetadataHttpTokens:
                  description: With required, nodes answer IMDSv2 only. Read at creation only.
                  type: string
                  enum: [optional, required]
                autoNode:
                  description: Lets Karpenter provision nodes.
                  type: object
                  properties:
                    mode: {type: string, enum: [Enabled, Disabled], default: Disabled}
                    roleARN: {type: string, maxLength: 2048}

                etcdEncryptionKMSARN: {type: string, description: The KMS key that encrypts etcd.}
                fips:
                  description: Use FIPS-validated cryptography. Needs etcdEncryptionKMSARN.
                  type: string
                  enum: [Enabled, Disabled]
                  default: Disabled
                  x-kubernetes-validations: [*fixed]
                clusterRegistryConfig:
                  description: Which image registries the cluster may use and trust.
                  type: object
                  properties:
                    additionalTrustedCAs:
                      description: PEM certificates, by registry host.
                      type: object
                      additionalProperties: {type: string}
                    allowedRegistriesForImport:
                      type: array
                      items:
                        type: object
                        properties:
                          domainName: {type: string}
                          insecure: {type: boolean, default: false}
                    registrySources:
                      type: object
                      properties:
                        allowedRegistries: *strings
                        blockedRegistries: *strings
                        insecureRegistries: *strings

                auditLogRoleARN: {type: string, description: The role that sends audit logs to CloudWatch.}
                cloudWatchlogForwarder:
                  description: Sends control plane logs to CloudWatch.
                  type: object
                  properties:
                    applications: *strings
                    groupLogIDs: *strings
                    cloudWatchLogGroupName: {type: string}
                    cloudWatchLogRoleArn: {type: string}
                s3LogForwarder:
                  description: Sends control plane logs to S3.
                  type: object
                  properties:
                    applications: *strings
                    groupLogIDs: *strings
                    s3ConfigBucketName: {type: string}
                    s3ConfigBucketPrefix: {type: string}

                enableExternalAuthProviders:
                  description: Log users in through an OIDC provider instead of the built-in OAuth server.
                  type: boolean
                  default: false
                  x-kubernetes-validations: [*fixed]
                externalAuthProviders:
                  type: array
                  maxItems: 1
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [issuer, name]
                    properties:
                      name: &text {type: string, minLength: 1}
                      issuer:
                        type: object
                        required: [audiences, issuerURL]
                        properties:
                          issuerURL: {type: string, pattern: '^https:\/\/[^\s]'}
                          audiences: {type: array, minItems: 1, maxItems: 10, x-kubernetes-list-type: set, items: *text}
                          issuerCertificateAuthority:
                            description: A ConfigMap in this namespace with the key ca-bundle.crt.
                            type: object
                            required: [name]
                            properties: {name: {type: string}}
                      oidcClients:
                        type: array
                        maxItems: 20
                        x-kubernetes-list-type: map
                        x-kubernetes-list-map-keys: [componentNamespace, componentName]
                        items:
                          type: object
                          required: [clientID, clientSecret, componentName, componentNamespace]
                          properties:
                            componentName: {type: string, minLength: 1, maxLength: 256}
                            componentNamespace: {type: string, minLength: 1, maxLength: 63}
                            clientID: *text
                            clientSecret:
                              description: A Secret in this namespace with the key clientSecret.
                              type: object
                              required: [name]
                              properties: {name: {type: string}}
                            extraScopes: {type: array, x-kubernetes-list-type: set, items: {type: string}}
                      claimMappings:
                        type: object
                        properties:
                          username:
                            type: object
                            required: [claim]
                            properties:
                              claim: {type: string}
                              prefix: *text
                              prefixPolicy: {type: string, enum: ["", NoPrefix, Prefix]}
                            x-kubernetes-validations:
                              - rule: "self.prefixPolicy == 'Prefix' ? has(self.prefix) : !has(self.prefix)"
                                message: give a prefix exactly when prefixPolicy is Prefix
                          groups:
                            type: object
                            required: [claim]
                            properties:
                              claim: {type: string}
                              prefix: {type: string}
                      claimValidationRules:
                        type: array
                        x-kubernetes-list-type: atomic
                        items:
                          type: object
                          required: [requiredClaim, type]
                          properties:
                            type: {type: string, enum: [RequiredClaim], default: RequiredClaim}
                            requiredClaim:
                              type: object
                              required: [claim, requiredValue]
                              properties: {claim: *text, requiredValue: *text}
            status:
              type: object
              required: [ready]
              properties:
                id: {type: string, description: The cluster's id in OCM.}
                ready: {type: boolean, default: false}
                initialized: {type: boolean, description: The cluster can be logged in to.}
                initialization:
                  description: Read by Cluster API under its v1beta2 contract.
                  type: object
                  properties: {controlPlaneInitialized: {type: boolean}}
                externalManagedControlPlane: {type: boolean, default: true}
                version: {type: string, description: The OpenShift version that is running.}
                availableUpgrades: *strings
                availableChannels: *strings
                consoleURL: {type: string}
                oidcEndpointURL: {type: string}
                failureMessage: {type: string, description: Why OCM could not install the cluster.}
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
