#pragma once

#include "engine/controller.hpp"

/// Reporting on the ClusterOperator, whose status is shared with upstream's other controllers.
namespace davit::cloud_config {

struct OperatorFacts {
  kube::ObjectPtr live;
  std::string release;
  /// Otherwise a version that is already reported stays: claiming the next one would hurry an upgrade along.
  bool isReleaseConfigured = false;
  std::string targetNamespace;
};

/// Adds the steps that create the ClusterOperator and report on it, as far as they are needed. An empty `failure`
/// means healthy, which is said only once the steps already in the plan are done.
void planReport(engine::Plan& plan, const OperatorFacts& facts, const std::string& failure, TimePoint now);

engine::Health healthOf(const kube::ObjectPtr& clusterOperator);

}  // namespace davit::cloud_config
