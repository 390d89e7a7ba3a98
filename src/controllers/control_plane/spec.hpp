#pragma once

#include "base/decode.hpp"

/// The `spec` of a ROSAControlPlane. An empty string means unset.
namespace davit::control_plane {

struct Reference {
  std::string name;
};
BOOST_DESCRIBE_STRUCT(Reference, (), (name))

struct Network {
  std::string machineCIDR;
  std::string podCIDR;
  std::string serviceCIDR;
  std::int64_t hostPrefix = 0;
  std::string networkType;
};
BOOST_DESCRIBE_STRUCT(Network, (), (machineCIDR, podCIDR, serviceCIDR, hostPrefix, networkType))

struct Autoscaling {
  std::int64_t minReplicas = 0;
  std::int64_t maxReplicas = 0;
};
BOOST_DESCRIBE_STRUCT(Autoscaling, (), (minReplicas, maxReplicas))

struct DefaultPool {
  std::string instanceType;
  std::optional<Autoscaling> autoscaling;
  std::int64_t volumeSize = 0;
};
BOOST_DESCRIBE_STRUCT(DefaultPool, (), (instanceType, autoscaling, volumeSize))

struct ImportRegistry {
  std::string domainName;
  bool insecure = false;
};
BOOST_DESCRIBE_STRUCT(ImportRegistry, (), (domainName, insecure))

struct RegistrySources {
  Strings allowedRegistries;
  Strings blockedRegistries;
  Strings insecureRegistries;
};
BOOST_DESCRIBE_STRUCT(RegistrySources, (), (allowedRegistries, blockedRegistries, insecureRegistries))

struct RegistryConfig {
  StringMap additionalTrustedCAs;
  std::vector<ImportRegistry> allowedRegistriesForImport;
  RegistrySources registrySources;
};
BOOST_DESCRIBE_STRUCT(RegistryConfig, (), (additionalTrustedCAs, allowedRegistriesForImport, registrySources))

struct CloudWatchForwarder {
  Strings applications;
  Strings groupLogIDs;
  std::string cloudWatchLogRoleArn;
  std::string cloudWatchLogGroupName;
};
BOOST_DESCRIBE_STRUCT(CloudWatchForwarder, (),
                      (applications, groupLogIDs, cloudWatchLogRoleArn, cloudWatchLogGroupName))

struct S3Forwarder {
  Strings applications;
  Strings groupLogIDs;
  std::string s3ConfigBucketName;
  std::string s3ConfigBucketPrefix;
};
BOOST_DESCRIBE_STRUCT(S3Forwarder, (), (applications, groupLogIDs, s3ConfigBucketName, s3ConfigBucketPrefix))

struct AutoNode {
  std::string mode;
  std::string roleARN;
};
BOOST_DESCRIBE_STRUCT(AutoNode, (), (mode, roleARN))

/// What a ROSARoleConfig can supply in place of the spec.
struct Roles {
  std::string installerRoleARN;
  std::string supportRoleARN;
  std::string workerRoleARN;
  StringMap rolesRef;
  std::string oidcID;
  std::string trustPolicyExternalID;

  /// Each field that a cluster cannot do without: its path in the spec, and its value.
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> required() const;
};
BOOST_DESCRIBE_STRUCT(Roles, (),
                      (installerRoleARN, supportRoleARN, workerRoleARN, rolesRef, oidcID, trustPolicyExternalID))

/// What a ROSANetwork can supply in place of the spec.
struct Placement {
  Strings subnets;
  Strings availabilityZones;
};
BOOST_DESCRIBE_STRUCT(Placement, (), (subnets, availabilityZones))

struct Spec {
  std::string rosaClusterName;
  std::string domainPrefix;
  std::string region;
  std::string version;
  std::string channelGroup;
  std::string channel;
  std::string versionGate;
  std::string deleteProtection;
  std::optional<std::string> billingAccount;
  std::string provisionShardID;
  StringMap additionalTags;
  std::optional<Reference> rosaRoleConfigRef;
  std::optional<Reference> rosaNetworkRef;
  std::string endpointAccess;
  Network network;
  DefaultPool defaultMachinePoolSpec;
  std::string ec2MetadataHttpTokens;
  std::optional<AutoNode> autoNode;
  std::string etcdEncryptionKMSARN;
  std::string fips;
  RegistryConfig clusterRegistryConfig;
  std::string auditLogRoleARN;
  std::optional<CloudWatchForwarder> cloudWatchlogForwarder;
  std::optional<S3Forwarder> s3LogForwarder;
  bool enableExternalAuthProviders = false;
  std::vector<Json> externalAuthProviders;

  // Their fields lie directly in `spec`.
  Roles roles;
  Placement placement;

  /// Adds a problem for each value of the wrong type, and leaves that field unset.
  static Spec of(const Json& object, Problems& problems);

  [[nodiscard]] bool isPrivate() const { return endpointAccess == "Private"; }
  /// The channel's group, else `channelGroup`, else stable.
  [[nodiscard]] std::string group() const;
  /// OCM's id for the version in that group.
  [[nodiscard]] std::string versionId() const;
};
BOOST_DESCRIBE_STRUCT(Spec, (),
                      (rosaClusterName, domainPrefix, region, version, channelGroup, channel, versionGate,
                       deleteProtection, billingAccount, provisionShardID, additionalTags, rosaRoleConfigRef,
                       rosaNetworkRef, endpointAccess, network, defaultMachinePoolSpec, ec2MetadataHttpTokens, autoNode,
                       etcdEncryptionKMSARN, fips, clusterRegistryConfig, auditLogRoleARN, cloudWatchlogForwarder,
                       s3LogForwarder, enableExternalAuthProviders, externalAuthProviders))

}  // namespace davit::control_plane
