#pragma once

#include "kube/object.hpp"

namespace davit::cloud_config {

inline constexpr std::string_view kConfigGroup = "config.openshift.io";
inline constexpr kube::Kind kInfrastructure{kConfigGroup, "v1", "Infrastructure", "infrastructures", false};
inline constexpr kube::Kind kNetwork{kConfigGroup, "v1", "Network", "networks", false};
inline constexpr kube::Kind kFeatureGate{kConfigGroup, "v1", "FeatureGate", "featuregates", false};
inline constexpr kube::Kind kClusterVersion{kConfigGroup, "v1", "ClusterVersion", "clusterversions", false};
inline constexpr kube::Kind kClusterOperator{kConfigGroup, "v1", "ClusterOperator", "clusteroperators", false};

inline constexpr const char* kUpstreamNamespace = "openshift-cloud-controller-manager-operator";

/// Of the Infrastructure, the Network and the FeatureGate.
inline kube::Key clusterKey() { return {"", "cluster"}; }
inline kube::Key clusterVersionKey() { return {"", "version"}; }
inline kube::Key clusterOperatorKey() { return {"", "cloud-controller-manager"}; }
inline kube::Key managedKey() { return {"openshift-config-managed", "kube-cloud-config"}; }
inline kube::Key upstreamLeaseKey() { return {kUpstreamNamespace, "cluster-cloud-config-sync-leader"}; }
/// Its name is empty if the Infrastructure names no source.
inline kube::Key sourceKey(const Json& infrastructure) {
  return {"openshift-config", textAt(infrastructure, "spec.cloudConfig.name")};
}

}  // namespace davit::cloud_config
