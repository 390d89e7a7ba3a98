#pragma once

#include <optional>

#include "ocm/client.hpp"

namespace davit::ocm {

// OCM puts these tags on each node's EC2 instance.
inline constexpr std::string_view kClusterIdTag = "api.openshift.com/id";
inline constexpr std::string_view kNodePoolIdTag = "api.openshift.com/nodepool-ocm";

std::string nodePoolsPath(std::string_view clusterId);
std::string nodePoolPath(std::string_view clusterId, std::string_view poolId);

/// A node pool as OCM reports it.
struct NodePool {
  Json json;

  [[nodiscard]] std::string id() const { return textAt(json, "id"); }
  [[nodiscard]] std::string version() const;
  [[nodiscard]] StringMap tags() const { return stringMapAt(json, "aws_node_pool.tags"); }
  [[nodiscard]] std::int64_t drainMinutes() const;

  [[nodiscard]] bool autoscales() const { return numberAt(json, "autoscaling.max_replica") > 0; }
  /// The number of nodes that it asks for, or the least that it autoscales to.
  [[nodiscard]] std::int64_t wantedNodes() const;
  [[nodiscard]] std::int64_t currentNodes() const { return numberAt(json, "status.current_replicas"); }
  /// Its fixed size, or the size that autoscaling has given it.
  [[nodiscard]] std::int64_t size() const;

  /// OCM's words on why it has not settled.
  [[nodiscard]] std::string message() const { return textAt(json, "status.message"); }
  [[nodiscard]] bool isDeleting() const;
  [[nodiscard]] bool isReady() const;
};

using NodePools = std::vector<NodePool>;

/// Sorted by id.
Result<NodePools> listNodePools(const Reader& ocm, std::string_view clusterId);

}  // namespace davit::ocm
